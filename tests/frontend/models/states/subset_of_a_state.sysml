state def M {
    entry; then B;
    state A;
    state B :> A; // expect: W_UNREAD
    state Bad;
    transition first A accept Stop then Bad;
    //@fsm:ltl G !Bad // expect: unknown
}
