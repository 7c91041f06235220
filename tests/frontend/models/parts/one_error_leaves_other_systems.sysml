state def Broken { entry; then Nowhere; state A; } // expect: E_UNKNOWN_NAME
state def Sound {
    //@fsm:ltl G A // expect: proved
    entry; then A; state A;
}
