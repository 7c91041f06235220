action def Measure { out reading : Integer; }
part gauge {
    attribute a : Integer := 0;
    attribute b : Integer := 0;
    attribute c : Integer := 0;
    attribute d : Integer := 0;
    exhibit state modes {
        attribute other ::> a;
        attribute :>> b;
        entry; then On;
        state On {
            entry action : Measure { out reading ::> c; }
            exit action { out :>> d; }
        }
        accept Pulse do action { assign other := 1; assign b := 1; } then On;
    }
    assert constraint { a == 0 } // expect: violated
    assert constraint { b == 0 } // expect: violated
    assert constraint { c == 0 } // expect: violated
    assert constraint { d == 0 } // expect: violated
}
