in attribute wind : Integer := 0;
action mission {
    in attribute load : Integer := 0;
    state modes {
        entry; then A; state A; accept Go then A;
        //@fsm:ltl G wind == 0 // expect: violated
        //@fsm:ltl G load == 0 // expect: violated
    }
}
