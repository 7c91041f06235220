// `p` does not inherit `A1::lim`, so the guard reads the one outside.
attribute lim : Integer = 9;
part def A1 { attribute lim : Integer default 1; }
part p : A1 {
    attribute cap :>> lim = 1;
    exhibit state m {
        entry; then A;
        state A; accept Go if lim == 9 then Bad; accept Tick then A;
        state Bad; accept Back then A;
        //@fsm:ltl G !Bad // expect: violated
    }
}
