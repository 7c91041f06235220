item def Cmd { attribute v : Integer; }
part unit {
    port tx { out item c : Cmd { attribute :>> v : Natural; } } // expect: violated
    exhibit state modes { entry; then A; state A; accept Go do send new Cmd(-1) via tx then A; }
}
