item def Ping;
port def Out { out item ping : Ping; }
part def Unit {
    part source { port tx : Out; exhibit state modes { entry; then A; state A; accept Go then A; } }
    part operator { port tx : Out; }
    part sink { port rx : ~Out; exhibit state modes { entry; then Idle; state Idle; accept Ping via rx then Hit; state Hit; } }
    connection link connect a ::> source.tx to b ::> sink.rx;
    //@fsm:ltl G !Hit // expect: violated
}
part unit : Unit {
    connection :>> link { end :>> a ::> operator.tx; end :>> b ::> sink.rx; }
}
