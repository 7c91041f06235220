state def Router {
    attribute n : Integer := 0;
    // expect: unreachable Never Second Third
    entry; then Idle;
    state Idle;
    state Pick :> Choice;
    state One; state Never; state First; state Second; state Third;
    transition from Idle accept Go do { n = 1; } to Pick;
    transition from Pick if [n == 1] to One;
    transition from Pick if else to Never;
    transition first One accept Go then Third;
    //@fsm:priority 2
    transition first One accept Go then Second;
    transition first One accept Go then First { @Priority { value = 1; } }
}
