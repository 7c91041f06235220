part def P {
    attribute n : Integer := 0;
    action bump { assign n := 1; } // expect: W_UNREAD
    //@fsm:ltl G (n == 0) // expect: unknown
    exhibit state m { entry; then A; state A; }
}
