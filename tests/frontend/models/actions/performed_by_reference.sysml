part def Bound {
    attribute n : Integer := 0;
    attribute x : Integer := 4;
    action copy { in given : Integer; out made : Integer; assign made := given; }
    flow x to copy.given;
    bind copy.made = n;
    state m { entry; then a; state a; accept Go do copy then a; }
    assert constraint { n == 0 } // expect: violated
    assert constraint { n == 0 or n == 4 } // expect: proved
}

part def Nested {
    attribute n : Integer := 0;
    action outer { action read { out value : Integer; } }
    bind outer.read.value = n;
    state m { entry; then a; state a; accept Go do outer then a; }
    assert constraint { n == 0 } // expect: violated
}

part def ReadThroughTheOriginal {
    action count { attribute rounds : Integer := 0; assign rounds := 1; }
    state m { entry; then a; state a; accept Go do count then a; }
    assert constraint { count.rounds == 0 } // expect: violated
}

part def Restarted {
    attribute n : Integer;
    action count { out rounds : Integer := 0; assign rounds := rounds + 1; }
    flow count.rounds to n;
    state m { entry; then a; state a; accept Go do count then a; }
}

part def OpaqueResult {
    attribute n : Integer := 0;
    state m {
        entry; then a; state a;
        accept Go do action { action read { out value : Integer default 0; } assign n := read.value; } then a;
    }
    assert constraint { n == 0 } // expect: violated
}

// Binding a part leaves the features of its actions to each run.
part def Worker {
    attribute n : Integer := 0;
    action count { attribute rounds : Integer := 0; assign rounds := rounds + 1; assign n := rounds; }
    state m { entry; then a; state a; accept Go do count then a; }
    assert constraint { n <= 1 } // expect: proved
}
part def Shop { part worker : Worker; ref part busy : Worker; bind busy = worker; }
