item def Ping;
port def Out { out item ping : Ping; }
part unit {
    part source {
        port tx : Out;
        exhibit state modes { entry; then A; state A; accept Go do action make { out item made : Ping = tx.ping; } then A; }
    }
    part sink { port rx : ~Out; exhibit state modes { entry; then Idle; state Idle; accept Ping via rx then Hit; state Hit; } }
    connect source.tx to sink.rx;
    //@fsm:ltl G !Hit // expect: violated
}
