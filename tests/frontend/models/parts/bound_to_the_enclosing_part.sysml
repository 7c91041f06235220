// However a behaviour is handed its part, it assigns that part's own attribute.
part def Meter { attribute n : Integer := 0; }
state def Counting {
    in ref meter : Meter;
    entry; then On; state On; accept Pulse do assign meter.n := 1 then On;
}
action def Count { in ref meter : Meter; assign meter.n := 1; }
action def Calibrate { inout meter : Meter; }
part byThis : Meter {
    exhibit state counting : Counting { in ref :>> meter = this; }
    assert constraint { n == 0 } // expect: violated
}
part bySelf : Meter {
    exhibit state counting : Counting { in meter = Meter::self; }
    assert constraint { n == 0 } // expect: violated
}
part fromInside : Meter {
    part sensor { exhibit state counting : Counting { in meter = that; } }
    assert constraint { n == 0 } // expect: violated
}
part inAnEffect : Meter {
    exhibit state modes { entry; then On; state On; accept Pulse do action : Count { in meter = this; } then On; }
    assert constraint { n == 0 } // expect: violated
}
part inAnOpaqueAction : Meter {
    exhibit state modes { entry; then On; state On { entry action : Calibrate { inout meter = this; } } }
    assert constraint { n == 0 } // expect: violated
}
part pastANamesake : Meter {
    exhibit state modes {
        attribute n : Integer := 0;
        entry; then On; state On; accept Pulse do assign this.n := 1 then On;
        assert constraint { n == 0 } // expect: proved
    }
    assert constraint { n == 0 } // expect: violated
}
