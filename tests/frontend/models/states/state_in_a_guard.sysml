part s {
    part door { exhibit state m { entry; then ajar; state ajar; accept Shut then closed; state closed; } }
    part car {
        attribute saw : Boolean := false;
        exhibit state m {
            entry; then still;
            state still; accept Go if door.m.closed then moving; accept Look do assign saw := door.m.closed then still;
            state moving;
        }
    }
    assert constraint { car.m.moving implies door.m.closed } // expect: proved
    assert constraint { car.saw implies door.m.closed } // expect: proved
    assert constraint { not car.m.moving } // expect: violated
}
state def Own {
    entry; then Idle;
    state Idle; accept Go if Ready then Ready; // expect: W_UNREAD
    state Ready;
    //@fsm:ltl G !Ready // expect: unknown
}
state def Within parallel {
    attribute saw : Boolean := false;
    state a { entry; then x; state x; accept Go then y; state y; }
    state b { entry; then u; state u; accept Go do assign saw := a.y then v; state v; } // expect: W_UNREAD
    //@fsm:ltl G !saw // expect: unknown
}
