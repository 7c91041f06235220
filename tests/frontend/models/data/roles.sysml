state def Tank {
    attribute level : Integer = 0;
    attribute top : Integer default 2;
    attribute room = top - level;
    attribute sensed : Integer { assert constraint { sensed >= 0 and sensed <= 3 } }
    in attribute knob : Integer = 1;
    in attribute tally : Integer := 7;
    attribute seed : Integer { assert constraint Seed { seed >= 4 and seed <= 5 } } // expect: Seed violated
    out attribute lamp : Integer { assert constraint { lamp < 3 } } // expect: INV-01 unknown
    //@fsm:ltl G (room >= 0 && top == 2) // expect: proved
    //@fsm:ltl G (room == 2) // expect: violated
    //@fsm:ltl G (sensed <= 3) // expect: proved
    //@fsm:ltl G (knob == 1) // expect: violated
    //@fsm:ltl G (tally >= 7) // expect: violated
    //@fsm:ltl G (level == 0 -> seed >= 4) // expect: proved
    entry; then Open;
    state Open;
    accept Pour if level < top do { level += 1; seed = 0; tally = 8; } then Open;
}
