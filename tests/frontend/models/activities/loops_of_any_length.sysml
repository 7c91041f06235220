part p {
    attribute n : Integer := 0; attribute total : Integer := 0; attribute ended : Boolean := false;
    perform action {
        while n < 300 { assign n := n + 1; }
        then for i in 1..3 { assign total := total + i; }
        then for v in (10, 20) { if v > 10 { assign total := total + v; } }
        then assign ended := true;
    }
    //@fsm:ltl F ended // expect: proved
    //@fsm:ltl G (ended -> n == 300 && total == 26) // expect: proved
}
