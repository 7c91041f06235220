state def Cell {
    //@fsm:var name=tries type=int32 init=0 // expect: proved
    //@fsm:port name=temp type=float32 dir=in min=0.0 max=90.0
    //@fsm:signal Load{int32 amount} validator="amount > 0"
    out port fan : Boolean = false;
    attribute n : uint8 = 0; // expect: proved
    //@fsm:ltl G (tries <= 1 && n <= 1) // expect: proved
    //@fsm:ltl G !fan // expect: violated
    // expect: unreachable Melted Empty
    entry; then Idle;
    state Idle {
        entry { tries = 0; }
        transition on Start if DoorOk && !(in.temp > 80) do Beep to Busy; // expect: W_FREE_NAME
        transition on Load if payload.amount <= 0 to Empty;
    }
    parallel state Busy {
        state Air { entry; then Still; state Still; transition from Still accept every 20 [ms] do { out.fan = true; }; }
        state Work { entry; then Run; state Run; }
    }
    state Melted; state Empty;
    transition from Busy accept Ping if [n < 1] do { n++; tries += 1; };
    transition from Busy accept Check if in.temp > 95 priority = 1 to Melted;
    transition from Busy after 500 ms to Idle;
}
