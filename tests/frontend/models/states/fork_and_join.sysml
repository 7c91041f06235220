state def M {
    entry; then Idle;
    state Idle; fork split; join both;
    state Busy parallel {
        state left { entry; then L0; state L0; state Fill; accept Level then Full; state Full; }
        state right { entry; then R0; state R0; state Heat; accept Temp then Hot; state Hot; }
    }
    transition first Idle accept Start then split;
    transition first Idle accept Plain then Busy;
    first split then Busy.left.Fill; first split then Busy.right.Heat;
    first Busy.left.Full then both; transition first Busy.right.Hot accept Confirm then both;
    first both then End;
    state End;
    //@fsm:ltl G (Idle && Start -> X (Fill && Heat)) // expect: proved
    //@fsm:ltl G (L0 <-> R0) // expect: proved
    //@fsm:ltl !End W Full // expect: proved
    //@fsm:ltl !End W Confirm // expect: proved
    //@fsm:ctl EF End && EF L0 // expect: proved
}
state def NoRegions {
    entry; then Idle;
    state Idle; state A; state B;
    fork split; // expect: W_UNREAD
    transition first Idle accept Start then split; first split then A; first split then B;
    //@fsm:ltl G !(A && B) // expect: unknown
}
