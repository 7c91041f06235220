part def P {
    exhibit state modes { entry; then A; state A; }
    exhibit state bare {
        //@fsm:ltl G !A // expect: E_DIRECTIVE
    }
}
