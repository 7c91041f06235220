attribute total : Integer := 0 { assert constraint Shared { total < 2 } } // expect: Shared violated
port def Bus {
    in attribute asked : Integer;
    out attribute given : Integer;
    assert constraint { asked <= 3 }
    assert constraint Given { given <= 3 } // expect: Given unknown
}
part def P {
    port bus : Bus;
    //@fsm:ltl G (bus.asked <= 3) // expect: proved
    exhibit state m { entry; then A; state A; accept Go do assign total := 2 then A; }
}
