// `x` is `q.y`.
part q {
    attribute y : Integer := 0;
    exhibit state e { entry; then I; state I; accept Kick do assign y := 9 then I; }
}
part p {
    attribute x : Integer :> q.y default 0; // expect: W_UNREAD
    exhibit state m {
        entry; then A;
        state A; accept Go if x == 9 then Bad; accept Tick then A;
        state Bad; accept Back then A;
        //@fsm:ltl G !Bad // expect: unknown
    }
}
