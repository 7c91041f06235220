// The constraint may be absent.
part p {
    in attribute x : Integer { assert constraint c[0..1] { x < 5 } } // expect: W_UNREAD
    exhibit state m {
        entry; then A;
        state A; accept Go if x == 9 then Bad; accept Tick then A;
        state Bad; accept Back then A;
        //@fsm:ltl G !Bad // expect: unknown
    }
}
