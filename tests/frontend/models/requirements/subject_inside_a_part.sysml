// The subject is a system of its own, and keeps the values that the part around it gives.
part def Valve {
    attribute limit : Integer default 1;
    in attribute demand : Integer;
    in attribute live : Integer;
    exhibit state m { entry; then Shut; state Shut; state Open; transition first Shut if demand > 3 then Open; }
}
part def Plant {
    part valve : Valve;
    attribute seven : Integer = 7;
    attribute one : Integer = 1;
    attribute count : Integer := 0;
    bind valve.limit = seven;
    bind valve.demand = one;
    bind valve.live = count;
    state s { entry assign count := 1; then A; state A; }
}
part plant : Plant;
verification check {
    subject v = plant.valve;
    objective {
        require constraint { mustAlways(v.limit == 1) } // expect: violated
        require constraint { eventually(isStateActive(v.m.Open)) } // expect: violated
        require constraint { mustAlways(v.live == 0) } // expect: violated
    }
}
