item def Ping;
port def Out { out item ping : Ping; }
part unit {
    part source { port tx : Out; exhibit state modes { entry; then A; state A; accept Go do send new Ping() via tx then B; state B; } } // expect: W_UNREAD
    part sink { port rx : ~Out; exhibit state modes { entry; then Idle; state Idle; accept rx.ping via rx then Hit; state Hit; } }
    connect source.tx to sink.rx;
    //@fsm:ltl G !Hit // expect: unknown
}
