item def Ping { attribute n : Integer; }
port def Out { out item ping : Ping; }
interface def Wire { end a : Out; end b : ~Out; }
part def Source {
    port o : Out;
    exhibit state tx { entry; then A; state A; accept Go do send Ping(2) via o then Sent; state Sent; }
}
part def Sink {
    port i : ~Out;
    attribute got : Integer := 0;
    exhibit state rx { entry; then Wait; state Wait; accept p : Ping via i do assign got := p.n then Wait; }
}
part net {
    part left { port o : Out; part source : Source; bind o = source.o; }
    part right { port i : ~Out; part sink : Sink; connect i to sink.i; }
    part loose : Sink;
    interface : Wire connect left.o to right.i;
    //@fsm:ltl G (Sent -> F sink.got == 2) // expect: proved
    //@fsm:ltl G (sink.got == 0 || sink.got == 2) // expect: proved
    //@fsm:ltl G (loose.got != 7) // expect: violated
}
