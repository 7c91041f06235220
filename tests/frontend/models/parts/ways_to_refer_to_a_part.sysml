part def Lamp {
    attribute lit : Boolean := false;
    exhibit state modes { entry; then Off; state Off; accept Light then On; state On; }
}
part def Switch {
    exhibit state modes { entry; then Up; state Up; accept Press do send Light() to lamp then Down; state Down; }
    ref part lamp : Lamp;
}
part oneOfSeveral {
    part lamps : Lamp[2];
    part switch : Switch { ref part :>> lamp = lamps#(2); }
    //@fsm:ltl G (lamps[2].modes.On -> Down) // expect: proved
    //@fsm:ltl G (lamps[1].modes.On -> Down) // expect: violated
}
part aList {
    part left : Lamp;
    part right : Lamp;
    part switch : Switch { ref part :>> lamp = (left, right); }
    //@fsm:ltl G (left.modes.On || right.modes.On -> Down) // expect: proved
}
part aSubset {
    part desk : Lamp;
    part switch : Switch { ref part :>> lamp :> desk; }
    //@fsm:ltl G (On -> Down) // expect: proved
}
part aFirstValue {
    part desk : Lamp;
    part switch : Switch { ref part :>> lamp := desk; }
    //@fsm:ltl G (On -> Down) // expect: proved
}
part misspelt {
    part desk : Lamp;
    part switch : Switch { ref part :>> lamp = dsek; } // expect: E_UNKNOWN_NAME
}
