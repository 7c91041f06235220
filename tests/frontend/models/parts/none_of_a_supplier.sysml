// There is no `s`, so `x` is an input.
part def S { out attribute v : Integer = 0; }
part p {
    attribute k : Integer = 0;
    part s : S[k];
    part c {
        in attribute x : Integer;
        exhibit state m {
            entry; then A;
            state A; accept Go if x == 1 then Bad; accept Tick then A;
            state Bad; accept Back then A;
            //@fsm:ltl G !Bad // expect: violated
        }
    }
    bind c.x = s.v;
}
