package P {
    // expect: systems car
    state modes { in attribute fuel : Integer; entry; then Off; state Off; accept Go if fuel > 0 then On; state On; }
    part car {
        attribute tank : Integer = 0;
        exhibit modes { in fuel = tank; }
        //@fsm:ltl G !On // expect: proved
    }
}
