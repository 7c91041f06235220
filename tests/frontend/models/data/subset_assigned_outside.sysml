// `y` is `p.x`.
part p {
    attribute x : Integer := 0;
    exhibit state m {
        entry; then A;
        state A; accept Go if x == 9 then Bad; accept Tick then A;
        state Bad; accept Back then A;
        //@fsm:ltl G !Bad // expect: unknown
    }
}
part q {
    attribute y :> p.x;
    exhibit state e { entry; then I; state I; accept Kick do assign y := 9 then I; } // expect: W_UNREAD
}
