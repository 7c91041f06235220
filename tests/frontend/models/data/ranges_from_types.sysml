attribute def Percent :> Integer { assert constraint { that >= 0 and that <= 100 } }
item def Order { attribute count : Integer; assert constraint { count >= 1 and count <= 3 } }
part def Meter {
    attribute charge : Percent;
    attribute spare : Natural;
    item order : Order;
    in port heat : Real { assert constraint { self >= 0.0 and self <= 9.0; } }
    //@fsm:ltl G (charge <= 100 && spare >= 0 && heat <= 9 && order.count <= 3) // expect: proved
    //@fsm:ltl G (charge < 100) // expect: violated
    exhibit state modes { entry; then On; state On; }
}
