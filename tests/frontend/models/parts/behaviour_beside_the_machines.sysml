// In each of these n would pass for a constant.
part def Referred {
    attribute n : Integer := 0;
    ref part helper {
        state s { entry; then a; state a; transition first a accept Go do assign n := 1 then a; } // expect: W_UNREAD
    }
    state m { entry; then x; state x; }
    assert constraint { n == 0 } // expect: unknown
}

part def Counter {
    inout attribute k : Integer;
    state s { entry assign k := 1; then a; state a; }
}
part def Bound {
    attribute n : Integer := 0;
    ref part counter : Counter;
    bind counter.k = n;
    state m { entry; then x; state x; }
    assert constraint { n == 0 } // expect: violated
}

part def InAnAttribute {
    attribute n : Integer := 0;
    attribute watcher { perform action bump { assign n := 1; } } // expect: W_UNREAD
    state m { entry; then x; state x; }
    assert constraint { n == 0 } // expect: unknown
}

part def NeverRun {
    attribute n : Integer := 0;
    attribute watcher { action bump { assign n := 1; } } // expect: W_UNREAD
    state m { entry; then x; state x; }
    assert constraint { n == 0 } // expect: unknown
}

attribute def Pair { attribute a : Integer; attribute b : Integer; }
part def Whole {
    attribute pair : Pair := new Pair(0, 0);
    perform action bump { assign pair := new Pair(1, 1); }
    state m { entry; then x; state x; }
    assert constraint { pair.a == 0 } // expect: violated
}

part watched {
    attribute n : Integer := 0;
    state m { entry; then x; state x; }
    assert constraint { n == 0 } // expect: unknown
}
part meddler { perform action bump { assign watched.n := 1; } } // expect: W_UNREAD

// A peer of the same kind assigns only its own.
part def Peer {
    attribute n : Integer := 0;
    ref part other : Peer;
    state m { entry; then x; state x; transition first x accept Go if other.up do assign n := 1 then x; }
    attribute up : Boolean;
    assert constraint { n <= 1 } // expect: proved
}
