// Neither `t` replaces the other.
state def S0 {
    entry; then A;
    state A;
    state Bad;
    transition t first A accept Go then A;
    transition first Bad accept Back then A;
}
state def S1 :> S0 { transition :>> t first A accept Go if false then Bad; }
state def S2 :> S0 { transition :>> t first A accept Go then Bad; } // expect: W_UNREAD
part p {
    exhibit state m : S1, S2;
    //@fsm:ltl G !Bad // expect: unknown
}
