item def Go;
item def Halt :> Go;
enum def Command { up; down; }
part def Waiter {
    port i;
    state m {
        entry; then x;
        state x; state z;
        transition first x accept Go then z;
        transition first x accept c : Command via i then z;
    }
}
part def Caller {
    ref part peer : Waiter;
    state m { entry; then p; state p; state q; transition first p accept Push do send Go() to peer then q; }
}
action def Kick { in part whom; send Halt() to whom; }

part def SentByActivities {
    part b : Waiter;
    part a {
        port o;
        action never { send Go() to b; }
        action typed : Kick { in part whom = b; }
        perform action beside { if true { send Command::up via o; } }
        action unheard { send Other() to b; }
    }
    connect a.o to b.i;
    //@fsm:ltl G !z // expect: violated
}

// Go is not external here, so the proof would overlook the second sender.
part def Overlooked {
    part b : Waiter;
    part a : Caller { ref part :>> peer = b; }
    perform action beside { send Go() to b; }
    //@fsm:ltl G (z -> q) // expect: violated
}

part def MadeExternal {
    //@fsm:external Go
    part b : Waiter;
    part a : Caller { ref part :>> peer = b; }
    perform action beside { send Go() to b; }
}

part def FromAReference {
    part b : Waiter;
    part a : Caller { ref part :>> peer = b; }
    ref part guest { state s { entry send Go() to b; then k; state k; } }
}

part def Remote {
    ref part peer : Waiter;
    state m { entry; then p; state p; transition first p accept Push do send Go() to peer then p; }
}
part alone : Waiter;
part remote : Remote { ref part :>> peer = alone; }

// The system runs this send, whatever else has its definition.
part def Nested {
    part def Teller { state m { entry send Go() to b; then p; state p; } }
    part a : Teller;
    part b : Waiter { ref part back : Teller; }
}
