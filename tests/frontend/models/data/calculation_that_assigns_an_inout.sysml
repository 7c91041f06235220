calc def F { inout x : Integer; assign x := 5; 0 } // expect: W_UNREAD, W_NO_EFFECT
part p {
    attribute n : Integer := 0; attribute k : Integer := 0;
    exhibit state m { entry; then A; state A; accept Go do assign k := F(n) then A; }
    //@fsm:ltl G (n != 5) // expect: unknown
}
