state def M {
    entry; then A;
    state A { entry accept Go; } // expect: W_NO_EFFECT
    state B;
    transition first A then B;
    //@fsm:ltl F B // expect: proved
}
