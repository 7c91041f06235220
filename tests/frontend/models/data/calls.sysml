calc def Clamp { in x : Integer; in high : Integer default 2; return : Integer = if x > high ? high else x; }
constraint def Below { in x : Integer; in limit : Integer; x < limit }
calc def Sensor { return : Boolean; }
state def Counter {
    attribute n : Integer := 0;
    assert constraint A : Below { in x = n; in limit = 3; } // expect: A proved
    assert constraint B { Below(limit = 2, x = n) } // expect: B violated
    assert not constraint C { Clamp(n, 1) == 2 } // expect: C proved
    //@fsm:ctl EF Seen // expect: proved
    entry; then Run;
    state Run;
    accept Tick do assign n := Clamp(n + 1) then Run;
    accept Look if Sensor() then Seen;
    state Seen;
}
