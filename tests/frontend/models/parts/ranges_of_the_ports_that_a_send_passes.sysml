item def Cmd { attribute v : Integer; }
part unit {
    port tx { out item c : Cmd { assert constraint { v < 5 } } } // expect: violated
    part core {
        port tx { out item c : Cmd { assert constraint { v < 7 } } } // expect: violated
        exhibit state modes { entry; then A; state A; accept Go do send new Cmd(9) via tx then A; }
    }
    bind tx = core.tx;
}
