part p {
    //@fsm:ltl G A // expect: proved
    //@fsm:ltl G (B || C) // expect: proved
    //@fsm:ltl G B // expect: violated
    //@fsm:ltl G C // expect: violated
    exhibit state one { state A; } // expect: W_NO_INITIAL_STATE
    exhibit state two { state B; state C; } // expect: W_NO_INITIAL_STATE
}
