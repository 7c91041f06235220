part def Compared {
    in attribute x;
    attribute k : Integer := 0;
    state m {
        entry; then a; state a; state b;
        transition first a accept Check if k == x then a;
        transition first a accept Go if x > 0 and x < 1 then b;
    }
    // @fsm:ltl G !b // expect: violated
}

part def Copied {
    in attribute x; // expect: W_FREE_NAME
    attribute k : Integer := 0;
    state m { entry; then a; state a; transition first a accept Go do assign k := x then a; }
}

part def Both {
    in attribute x; // expect: E_TYPE
    attribute k : Integer := 0;
    state m {
        entry; then a; state a; state b;
        transition first a accept Copy do assign k := x then a;
        transition first a accept Go if x > 0.2 and x < 0.8 then b;
    }
}

part def Measured {
    attribute x := 0; // expect: E_TYPE
    action measure { out value = x; }
    state m {
        entry; then a; state a; state b;
        transition first a accept Read do measure then a;
        transition first a accept Go if x > 0.2 and x < 0.8 then b;
    }
}

part def Called {
    calc next; // expect: W_FREE_NAME
    attribute k : Integer := 0;
    state m { entry; then a; state a; transition first a accept Go do { assign k := next(); if next() < 0 { assign k := 0; } } then a; }
    assert constraint { k >= 0 } // expect: proved
}
