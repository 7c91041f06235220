part p {
    attribute n : Integer := 0;
    action set { in attribute v : Integer default 0; assign n := v; }
    exhibit state m { entry; then A; state A; accept Go then A; }
    //@fsm:ltl G (n != 5) // expect: violated
}
