part p {
    in attribute c : Boolean; attribute n : Integer := 0;
    perform action {
        first start; then decide; if c then a; else b;
        action a { assign n := 1; } then j;
        action b { assign n := 2; } then j;
        join j; // expect: W_DEAD_TRANSITION
        then action never { assign n := 3; } // expect: W_UNREACHABLE_STATE
    }
    //@fsm:ltl G (n != 3) // expect: proved
}
