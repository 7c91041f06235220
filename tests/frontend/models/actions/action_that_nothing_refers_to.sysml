part def P {
    attribute n : Integer := 0;
    action bump { assign n := 1; }
    //@fsm:ltl G (n == 0) // expect: violated
    exhibit state m { entry; then A; state A; }
}
