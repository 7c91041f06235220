item def Ping;
part unit {
    part source { port tx { out item e; } exhibit state modes { entry; then A; state A; accept Go do send new Ping() via tx then B; state B; } }
    part a { port rx { in item e; } exhibit state modes { entry; then Idle; state Idle; accept Ping via rx then Hit; state Hit; } }
    part b { port rx; exhibit state modes { entry; then Idle; state Idle; accept Ping via rx then Hit; state Hit; } }
    flow source.tx.e to a.rx.e;
    flow of Base::Anything from source.tx to b.rx;
    //@fsm:ltl G !a.Hit // expect: violated
    //@fsm:ltl G !b.Hit // expect: violated
}
