attribute total : Integer := 0;
assert constraint { total == 0 } // expect: violated
part store {
    attribute level : Integer := 0;
    attribute mass : Integer = 3;
    assert constraint { level == 0 } // expect: violated
    assert constraint { mass < 2 } // about nothing that a machine does
}
part pump {
    attribute n : Integer := 0;
    exhibit state modes {
        entry; then On; state On;
        accept Fill do action { assign total := 1; assign store.level := 1; assign n := 1; } then On; // expect: W_UNREAD
    }
}
part sparePump :> pump;
assert constraint { pump.n == 0 } // expect: violated
requirement idle { require constraint { pump.n == 0 } } // expect: violated, unknown
satisfy idle by pump;
