state def Counter {
    //@fsm:ordered
    var n : Integer = 0;
    entry; then A;
    state A {
        transition on Reset do { n = 0; }
    }
    transition from A accept Up if n < 2 do { n += 1; }
    transition from A accept Jump do { n = 2; } then B;
    state B { do { n = 1; } }
    // @fsm:ltl G (A && Reset -> X (A && n == 0)) // expect: proved
    // @fsm:ltl G (A && Up && n == 0 -> X (A && n == 1)) // expect: proved
    // @fsm:ltl G (B -> n == 1) // expect: proved
}
