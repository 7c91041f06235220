// The environment may give another part.
part def S { attribute v : Integer default 0; }
part p {
    part s0 : S;
    in part s : S default s0; // expect: W_UNREAD
    exhibit state m {
        entry; then A;
        state A; accept Go if s.v == 9 then Bad; accept Tick then A;
        state Bad; accept Back then A;
        //@fsm:ltl G !Bad // expect: unknown
    }
}
