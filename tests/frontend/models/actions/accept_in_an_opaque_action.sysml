state def M {
    entry; then A;
    state A { entry accept Go; } // expect: W_UNREAD
    state B;
    transition first A then B;
    //@fsm:ltl F B // expect: unknown
}
