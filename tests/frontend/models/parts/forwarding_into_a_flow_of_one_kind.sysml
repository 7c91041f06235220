item def Ping;
item def Loud :> Ping;
part unit {
    part relay { port tx; exhibit state modes { entry; then A; state A; accept e : Ping do send e via tx then B; state B; } } // expect: W_UNREAD
    part sink { port rx; exhibit state modes { entry; then Idle; state Idle; accept Ping via rx then Hit; state Hit; } }
    flow of Loud from relay.tx to sink.rx;
    //@fsm:ltl G !Hit // expect: unknown
}
