constraint def Small { in x : Integer default 0; x < 1 }
part counter {
    attribute n : Integer := 0;
    attribute copy : Integer default 0;
    attribute display { attribute shown : Integer default 0; bind shown = n; }
    exhibit state modes { entry; then On; state On; accept Pulse do assign n := 1 then On; }
    assert constraint inAConstraint : Small { bind x = n; } // expect: violated
    assert constraint inAValue { display.shown == 0 } // expect: violated
    assert constraint inAPackage { copy == 0 } // expect: violated
}
bind counter.copy = counter.n;
requirement stays {
    attribute x : Integer default 0;
    bind x = counter.n;
    require constraint { x < 1 } // expect: violated
}
satisfy stays by counter;
