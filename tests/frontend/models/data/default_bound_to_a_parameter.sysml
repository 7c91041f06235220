// `x` is `k`, whatever its default.
part p {
    constant attribute k : Integer;
    part c {
        in attribute x : Integer default 1;
        exhibit state m {
            entry; then A;
            state A; accept Go if x == 9 then Bad; accept Tick then A;
            state Bad; accept Back then A;
            //@fsm:ltl G !Bad // expect: violated
        }
    }
    bind c.x = k;
}
