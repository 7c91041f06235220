part p {
    attribute n : Integer := 0; attribute ended : Boolean := false;
    perform action count {
        first start; then merge again;
        then action more { assign n := n + 1; }
        then decide;
        if n < 3 then again;
        else stop;
        action stop { assign ended := true; }
    }
    //@fsm:ltl F (ended && n == 3) // expect: proved
    //@fsm:ltl G (n <= 2) // expect: violated
    //@fsm:ltl G (stop -> n == 3) // expect: proved
}
