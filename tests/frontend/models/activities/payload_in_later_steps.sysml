item def Reading { attribute v : Integer; assert constraint { v >= 1 and v <= 5 } }
part p {
    attribute last : Integer := 1;
    exhibit state m {
        entry; then Run;
        state Run { do action { loop { action get accept r : Reading; then assign last := get.r.v; } } }
    }
    assert constraint { last >= 1 and last <= 5 } // expect: proved
    assert constraint { last <= 4 } // expect: violated
}
