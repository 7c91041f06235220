// Nothing supplies `knob`.
part p {
    part c {
        inout attribute knob : Integer;
        attribute x : Integer default 0;
        bind x = knob;
        exhibit state m {
            entry; then A;
            state A; accept Go if x == 9 then Bad; accept Tick then A;
            state Bad; accept Back then A;
            //@fsm:ltl G !Bad // expect: violated
        }
    }
}
