// `y` starts at anything, whatever the default of `x`.
part p {
    attribute y : Integer;
    exhibit state e { entry; then I; state I; accept Kick do assign y := 0 then I; }
    part c {
        in attribute x : Integer default 0;
        exhibit state m {
            entry; then A;
            state A; accept Go if x == 9 then Bad; accept Tick then A;
            state Bad; accept Back then A;
            //@fsm:ltl G !Bad // expect: violated
        }
    }
    bind c.x = y;
}
