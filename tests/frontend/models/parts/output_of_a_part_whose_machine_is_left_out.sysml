part unit {
    part sensor { out attribute o : Integer := 0; part control[0..1] { exhibit state modes { entry; then A; state A; accept Go then A; } } }
    exhibit state modes { entry; then A; state A; accept Go then A; }
    //@fsm:ltl G sensor.o == 0 // expect: proved, violated
}
