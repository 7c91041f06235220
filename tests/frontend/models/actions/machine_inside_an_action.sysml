part p {
    attribute n : Integer := 0;
    perform action a {
        state m { entry; then A; state A; accept Go do assign n := 5 then B; state B; } // expect: W_UNREAD
    }
    exhibit state e { entry; then Idle; state Idle; accept Tick then Idle; }
    //@fsm:ltl G (n != 5) // expect: unknown
}
