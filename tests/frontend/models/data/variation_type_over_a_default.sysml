// The variants of the type replace the inherited default.
variation attribute def K :> ScalarValues::Integer {
    variant attribute lo = 1;
    variant attribute hi = 9;
}
part def D {
    attribute x : Integer default 1;
    exhibit state m {
        entry; then A;
        state A; accept Go if x == 9 then Bad; accept Tick then A;
        state Bad; accept Back then A;
        //@fsm:ltl G !Bad // expect: violated
    }
}
part p : D { attribute :>> x : K; }
