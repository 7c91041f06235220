calc def Lookup { return : Integer[0..1]; }
part p {
    exhibit state m { entry; then A; state A; accept Go if isEmpty(Lookup()) then B; state B; } // expect: W_UNREAD
    //@fsm:ltl G !B // expect: unknown
}
