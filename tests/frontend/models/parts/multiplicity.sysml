item def Brake;
part def Wheel {
    attribute isHeld : Boolean := false;
    exhibit state modes {
        //@fsm:ltl G (Held -> isHeld) // expect: proved
        entry; then Free; state Free; accept Brake do assign isHeld := true then Held; state Held;
    }
}
part car {
    part wheels : Wheel[3];
    //@fsm:ltl G (All -> F (wheels[1].isHeld && wheels[3].modes.Held)) // expect: proved
    //@fsm:ltl G (One -> F wheels#(2).isHeld) // expect: proved
    //@fsm:ltl G (One -> !wheels[1].isHeld) // expect: proved
    exhibit state pedal {
        entry; then Up;
        state Up;
        accept Press do send new Brake() to wheels then All;
        accept Tap do send new Brake() to wheels#(2) then One;
        state All; state One;
    }
}
