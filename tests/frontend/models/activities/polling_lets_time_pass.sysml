state def Polls {
    in attribute ready : Boolean; attribute n : Integer := 0;
    entry; then Waiting;
    state Waiting { do action { while not ready { assign n := 1; } } }
    accept after 1 [s] then Late;
    transition first Waiting then Ok;
    state Late; state Ok;
    //@fsm:ltl G !Late // expect: violated
}
state def PollsByADecision {
    in attribute ready : Boolean; attribute n : Integer := 0;
    entry; then Waiting;
    state Waiting { do action { first start; then merge m; then assign n := 1; then decide; if ready then done; else m; } }
    accept after 1 [s] then Late;
    transition first Waiting then Ok;
    state Late; state Ok;
    //@fsm:ltl G !Late // expect: violated
}
state def Counts {
    in attribute noisy : Boolean; attribute n : Integer := 0; attribute k : Integer := 0; attribute last : Integer := 2;
    entry; then Waiting;
    state Waiting { do action { for i in 1..2 { assign k := 1; } then while n < 3 { if noisy { assign k := 0; } then assign n := n + 1; } } }
    accept after 1 [s] then Late;
    transition first Waiting then Ok;
    state Late; state Ok;
    //@fsm:ltl G !Late // expect: proved
}
