attribute def Ping;
part def Live { port tx; exhibit state modes { entry; then A; state A; accept Go then A; } }
part def Sink { port rx { in attribute e : Ping; } exhibit state modes { entry; then Idle; state Idle; accept Ping via rx then Hit; state Hit; } }
part def Unit {
    part quiet : Live;
    part a : Sink;
    part b : Sink;
    part c : Sink;
    part d : Sink;
    part e : Sink;
    connect quiet.tx to a.rx;
    connect quiet.tx to b.rx;
    connect quiet.tx to d.rx;
    connect quiet.tx to e.rx;
    in attribute command : Ping;
    flow command to a.rx.e;
    ref part guest : Live;
    connect guest to b.rx;
    part lender { ref port tx; exhibit state modes { entry; then A; state A; accept Go then A; } }
    connect lender.tx to c.rx;
    //@fsm:ltl G !a.Hit // expect: violated
    //@fsm:ltl G !b.Hit // expect: violated
    //@fsm:ltl G !c.Hit // expect: violated
    //@fsm:ltl G !d.Hit // expect: violated
    //@fsm:ltl G !e.Hit // expect: proved
}
part def Context { ref part unit : Unit; part operator { port tx; } connect operator.tx to unit.d.rx; }
