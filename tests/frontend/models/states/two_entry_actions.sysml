state def M {
    attribute n : Integer := 0;
    //@fsm:ltl G (n == 3) // expect: proved
    entry; then A;
    state A { entry assign n := 1; entry assign n := n + 2; }
}
