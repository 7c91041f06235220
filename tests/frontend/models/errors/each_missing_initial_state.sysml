part p {
    exhibit state one { state A; } // expect: E_NO_INITIAL_STATE
    exhibit state two { state B; } // expect: E_NO_INITIAL_STATE
}
