item def Brake;
part def Wheel {
    port bus;
    attribute top : Integer default 1;
    attribute n : Integer := 0;
    exhibit state m {
        entry; then Free;
        state Free; state Held;
        transition first Free accept Brake do assign n := top then Held;
    }
}
requirement gentle { subject w : Wheel; require constraint { w.n <= 1 } } // expect: violated
part claimed {
    part wheels : Wheel[3];
    part odd :> wheels { :>> top = 2; }
    satisfy gentle by wheels;
}

part sent {
    abstract part wheels : Wheel[*];
    part left :> wheels;
    part right :> wheels;
    state pedal { entry send Brake() to wheels; then Down; state Down; }
    //@fsm:ltl F (left.m.Held && right.m.Held) // expect: proved
}

part connected {
    part wheels : Wheel[2];
    part front :> wheels;
    part pedal { port bus; state s { entry send Brake() via bus; then Down; state Down; } }
    connect pedal.bus to wheels.bus;
    //@fsm:ltl F front.m.Held // expect: proved
}

part together {
    //@fsm:sync Brake between wheels
    part wheels : Wheel[3];
    part front :> wheels;
    //@fsm:ltl G (front.m.Held <-> wheels[1].m.Held) // expect: proved
}

part def Tyre { attribute size : Integer default 16; }
requirement small { subject t : Tyre; require constraint { t.size <= 16 } } // expect: violated
part withoutMachines {
    part tyres : Tyre[4];
    part spare :> tyres { :>> size = 17; }
    state m { entry; then A; state A; }
    satisfy small by tyres;
}

part listed {
    ref part members : Wheel[*];
    part left : Wheel :> members;
    state pedal { entry send Brake() to members; then Down; state Down; }
    //@fsm:ltl F left.m.Held // expect: proved
}

part def Pedal {
    ref part targets : Wheel[*];
    state s { entry send Brake() to targets; then Down; state Down; } // expect: W_UNREAD
}
part bound {
    part wheels : Wheel[2];
    part pedal : Pedal;
    bind pedal.targets = wheels;
    //@fsm:ltl F (wheels[1].m.Held && wheels[2].m.Held) // expect: proved
}
part anyOfThem {
    part wheels : Wheel[2];
    part pedal : Pedal { ref part :>> targets :> wheels; }
}
