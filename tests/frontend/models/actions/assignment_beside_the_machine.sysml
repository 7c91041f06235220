part def Motor { attribute n : Integer := 0; perform action spin { assign n := 1; } }
part def P {
    part motor : Motor;
    //@fsm:ltl G (motor.n == 0) // expect: violated
    exhibit state m { entry; then A; state A; }
}
