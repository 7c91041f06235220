item def Cmd { attribute v : Integer; }
part unit {
    item setting : Cmd { :>> v = 9; }
    port bound { out item c : Cmd { assert constraint { v < 5 } } } // expect: violated
    port made { out item c : Cmd = new Cmd(9) { assert constraint { v < 5 } } } // expect: violated
    bind bound.c = setting;
    exhibit state modes { entry; then A; state A; accept Go then A; }
}
