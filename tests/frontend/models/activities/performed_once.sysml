part s {
    attribute n : Integer := 0;
    action whole { action one { assign n := n + 1; } }
    part a { perform whole; }
    part b { perform whole; perform whole.one; }
    //@fsm:ltl F G (n == 1) // expect: proved
}
