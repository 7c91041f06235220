// A part among the features of an item takes a position too.
item def Order { ref part customer; attribute amount : Integer; }
part def Shop {
    part client;
    exhibit state m {
        entry; then Idle;
        state Idle;
        accept Go do send new Order(client, 3) to self then Waiting;
        state Waiting;
        accept o : Order if o.amount == 3 then Idle;
    }
    //@fsm:ltl G (Waiting -> X Idle) // expect: proved
}
