part def Wheel { exhibit state modes { entry; then Free; state Free; } }
part car {
    part wheels : Wheel[3];
    part front[2] :> wheels;
    //@fsm:ltl G (front[2].modes.Free && wheels[1].modes.Free)
    //@fsm:ltl G wheels[2].modes.Free // expect: E_UNKNOWN_NAME
}
