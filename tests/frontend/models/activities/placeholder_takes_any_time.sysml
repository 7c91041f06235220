part p {
    attribute ended : Boolean := false; attribute level : Integer := 0;
    action def Measure { out value : Integer; }
    perform action { action calibrate; then action : Measure { out value = level; } then assign ended := true; }
    //@fsm:ltl F ended // expect: proved
    //@fsm:ltl F[<=5 s] ended // expect: violated
    //@fsm:ltl G (calibrate -> level == 0) // expect: proved
    //@fsm:ltl G (level == 0) // expect: violated
}
