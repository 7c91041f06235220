item def Reading { attribute low : Integer; attribute v : Integer; assert constraint { low < v and v <= 9 } }
part leftOpen {
    part sensor { state s { entry send Reading(low = 2) to meter; then I; state I; } }
    part meter {
        attribute n : Integer := 3;
        state m { entry; then A; state A; transition first A accept r : Reading do assign n := r.v then A; }
        assert constraint { 3 <= n and n <= 9 } // expect: proved
        assert constraint { n != 7 } // expect: violated
    }
}

item def Count { attribute v : Natural; } // expect: violated
part belowItsType {
    part counter { state s { entry send Count(-1) to meter; then I; state I; } }
    part meter {
        attribute n : Natural := 0;
        state m { entry; then A; state A; transition first A accept c : Count do assign n := c.v then A; }
    }
}
part withinItsType {
    part counter { state s { entry send Count() to meter; then I; state I; } }
    part meter {
        attribute n : Natural := 0;
        state m { entry; then A; state A; transition first A accept c : Count do assign n := c.v then A; }
    }
}

enum def Command { go; halt; }
part def ByLiteral { state m { entry; then A; state A; state B; transition first A accept Command::go then B; } }
part asAValue {
    attribute next : Command = Command::go;
    part motor : ByLiteral;
    state s { entry send next to motor; then I; state I; } // expect: W_UNREAD
}
part asALiteral {
    part motor : ByLiteral;
    part logger { state m { entry; then A; state A; transition first A accept c : Command then A; } }
    state s { entry send Command::go to logger; then I; state I; } // expect: W_UNREAD, W_NO_EFFECT
}
part literalsOnly {
    part motor : ByLiteral;
    state s { entry action { send Command::halt to motor; send Command::go to motor; } then I; state I; }
    //@fsm:ltl F B // expect: proved
}
