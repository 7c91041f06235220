// `x` is `knob`, which nothing supplies.
part def D {
    attribute x : Integer default 0;
    exhibit state m {
        entry; then A;
        state A; accept Go if x == 9 then Bad; accept Tick then A;
        state Bad; accept Back then A;
        //@fsm:ltl G !Bad // expect: violated
    }
}
part p : D;
part rig { in attribute knob : Integer; ref part r : D; bind r = p; bind r.x = knob; }
