part p {
    attribute n : Integer := 1; attribute ended : Boolean := false;
    perform action {
        first start; then fork f; then twice; then more;
        action twice { assign n := n * 2; } then j;
        action more { assign n := n + 1; } then j;
        join j; then assign ended := true;
    }
    //@fsm:ltl G (ended -> n == 3 || n == 4) // expect: proved
    //@fsm:ltl G (ended -> n == 3) // expect: violated
    //@fsm:ltl G (ended -> n == 4) // expect: violated
    //@fsm:ltl F ended // expect: proved
}
