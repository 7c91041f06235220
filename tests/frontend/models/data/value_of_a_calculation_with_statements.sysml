part p {
    in attribute n : Integer;
    calc c { return r : Integer := 0; assign r := n; }
    exhibit state m { entry; then A; state A; accept Go if c.r == 5 then B; state B; } // expect: W_UNREAD
    //@fsm:ltl G !B // expect: unknown
}
