// A connector holds wherever it is written.
part def InAReference {
    attribute n : Integer default 0;
    attribute k : Integer := 0;
    ref part helper { bind k = n; }
    state m { entry; then a; state a; transition first a accept Go do assign k := 1 then a; }
    assert constraint { n == 0 } // expect: violated
}

part def InAnAttribute {
    attribute n : Integer default 0;
    attribute k : Integer := 0;
    attribute glue { bind k = n; }
    state m { entry; then a; state a; transition first a accept Go do assign k := 1 then a; }
    assert constraint { n == 0 } // expect: violated
}

part def Sensor {
    attribute raw : Integer;
    attribute shown : Integer;
    part probe { attribute tip : Integer; attribute lead : Integer; bind lead = tip; }
    bind shown = raw;
    ref part spare : Sensor;
}
part def InTheTypeOfAReference {
    ref part sensor : Sensor;
    attribute level : Integer default 0;
    bind level = sensor.shown;
    state m { entry; then a; state a; }
    assert constraint { sensor.shown == sensor.raw } // expect: proved
    assert constraint { sensor.probe.tip == sensor.probe.lead } // expect: proved
    assert constraint { level == 0 } // expect: violated
}

part def Cabled {
    part a { port o; state m { entry send Go() via o; then x; state x; } }
    part b { port i; state m { entry; then y; state y; state z; transition first y accept Go via i then z; } }
    ref part cable { connect a.o to b.i; }
    //@fsm:ltl F z // expect: proved
}

part plant {
    attribute n : Integer default 0;
    attribute k : Integer := 0;
    state m { entry; then a; state a; transition first a accept Go do assign k := 1 then a; }
    assert constraint { n == 0 } // expect: violated
}
part harness { bind plant.k = plant.n; }
