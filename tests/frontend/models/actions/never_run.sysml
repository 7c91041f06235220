part def P {
    attribute n : Integer := 0;
    action bump { assign n := 1; } // expect: W_ACTION_NEVER_RUNS
    //@fsm:ltl G (n == 0) // expect: proved
    exhibit state m { entry; then A; state A; }
}
