item def Ping;
part unit {
    part source { port tx; exhibit state modes { entry; then A; state A; accept Go then A; } }
    part sink {
        abstract port inputs[*];
        port a :> inputs; // expect: W_UNREAD
        exhibit state modes { entry; then Idle; state Idle; accept Ping via inputs then Hit; state Hit; }
    }
    connect source.tx to sink.inputs;
    //@fsm:ltl G !Hit // expect: unknown
}
