part p {
    //@fsm:ordered
    attribute n : Integer := 0;
    exhibit state m {
        entry; then A;
        state A { do action { assign n := 1; assign n := 2; } } accept Go then B;
        state B { do action { accept Tick; assign n := 3; assign n := 4; } } then C;
        state C;
    }
    //@fsm:ltl G (A -> n == 2) // expect: proved
    //@fsm:ltl G (C -> n == 4) // expect: proved
    //@fsm:ltl G (n != 3) // expect: violated
}
