state def M {
    //@fsm:ordered
    attribute n : Integer := 0;
    //@fsm:ltl G (Quick -> n == 2) // expect: proved
    //@fsm:ltl G (Quick -> X Slow) // expect: proved
    //@fsm:ltl G (Slow -> X End) // expect: violated
    //@fsm:ltl F End // expect: proved
    entry; then Quick;
    state Quick { entry assign n := 1; do action { assign n := n * 2; } }
    then Slow;
    state Slow { do action work; }
    then End;
    state End;
}
