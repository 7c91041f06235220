item def Go;
part def Sender { port o; state s { entry send Go() via o; then Sent; state Sent; } } // expect: W_NO_EFFECT
part def Receiver { port i; state m { entry; then A; state A; state B; transition first A accept Go via i then B; } }

part throughACable {
    part sender : Sender;
    part cable { port a; port b; connect a to b; }
    part plug { port a; port b; bind a = b; }
    part receiver : Receiver;
    connect sender.o to cable.a;
    connect cable.b to plug.a;
    connect plug.b to receiver.i;
    //@fsm:ltl F B // expect: proved
}

state def Sending { ref port way; entry send Go() via way; then Sent; state Sent; }
state def Waiting { ref port way; entry; then A; state A; state B; transition first A accept Go via way then B; }
part portsOfStates {
    part sender { port o; exhibit state s : Sending; bind s.way = o; }
    part receiver { port i; exhibit state m : Waiting; bind m.way = i; }
    connect sender.o to receiver.i;
    //@fsm:ltl G !discarded(sender.s) // expect: proved
    //@fsm:ltl F B // expect: proved
}

interface def Link { end a; end b; }
part endsWithValues {
    part sender : Sender;
    part receiver : Receiver;
    interface link : Link { end :>> a = sender.o; end :>> b = receiver.i; }
    //@fsm:ltl F B // expect: proved
}

// Two clients of one port do not hear each other.
part sharedPort {
    part sender : Sender;
    part bus { port p; }
    part receiver : Receiver;
    connect sender.o to bus.p;
    connect bus.p to receiver.i;
    //@fsm:ltl F B // expect: violated
}

part toTheBox {
    part box { part receiver : Receiver; }
    state s { entry send Go() to box; then Sent; state Sent; } // expect: W_NO_EFFECT
}
