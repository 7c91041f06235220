package P {
    part pump {
        attribute n : Integer := 0;
        exhibit state modes { entry; then A; state A; accept Go do assign n := 5 then A; }
    }
    part shed { attribute area : Real = 4.0; }
    assert constraint Outer { pump.n < 3 } // expect: Outer violated
    assert constraint Unrelated { shed.area > 9.0 }
}
