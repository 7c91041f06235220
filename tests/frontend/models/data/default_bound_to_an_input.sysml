part plant {
    in attribute demand : Integer;
    attribute setting : Integer default 5;
    part sensor { attribute reading : Integer; }
    part control {
        attribute wanted : Integer default 0;
        attribute measured : Integer default 0;
        attribute limit : Integer;
        exhibit state modes { entry; then On; state On; }
        assert constraint { wanted == 0 } // expect: violated
        assert constraint { measured == 0 } // expect: unknown
        assert constraint { limit == 5 } // expect: proved
    }
    bind control.wanted = demand;
    bind control.measured = sensor.reading;
    bind control.limit = setting;
    out attribute shown : Integer;
    bind shown = setting;
}
