item def Ping;
port def Line { out item ping : Ping; }
connection def Cable { end a : Line; end b : ~Line; }
part def Tx { port o : Line; exhibit state t { entry; then A; state A; accept Go do send new Ping() via o then Sent; state Sent; } }
part def Rx { port i : ~Line; exhibit state r { entry; then Wait; state Wait; accept Ping via i then Got; state Got; } }
part net {
    part tx : Tx;
    part rx : Rx[2];
    part far : Rx;
    connection : Cable { end :>> a ::> tx.o; end :>> b ::> rx.i; }
    flow of Ping from tx.o.ping to far.i.ping;
    //@fsm:ltl G (Sent -> F (rx[1].r.Got && rx[2].r.Got && far.r.Got)) // expect: proved
    //@fsm:ltl G ((rx[2].r.Got || far.r.Got) -> Sent) // expect: proved
}
