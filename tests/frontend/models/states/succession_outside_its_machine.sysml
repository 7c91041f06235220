part unit {
    exhibit state modes { entry; then A; state A; accept Go then A; state Broken; }
    first modes.A then modes.Broken; // expect: W_UNREAD
    //@fsm:ltl G !Broken // expect: unknown
}
