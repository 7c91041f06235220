// There may be no flow.
part p {
    attribute z : Integer = 0;
    part c {
        in attribute x : Integer;
        exhibit state m {
            entry; then A;
            state A; accept Go if x == 1 then Bad; accept Tick then A;
            state Bad; accept Back then A;
            //@fsm:ltl G !Bad // expect: proved, violated
        }
    }
    flow f[*] from z to c.x;
}
