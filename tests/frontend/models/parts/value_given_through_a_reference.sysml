// `r` is `p`.
part def D {
    attribute x : Integer default 0;
    exhibit state m {
        entry; then A;
        state A; accept Go if x == 9 then Bad; accept Tick then A;
        state Bad; accept Back then A;
        //@fsm:ltl G !Bad // expect: unknown
    }
}
part p : D;
part rig { ref part r = p { attribute :>> x = 9; } } // expect: W_UNREAD
