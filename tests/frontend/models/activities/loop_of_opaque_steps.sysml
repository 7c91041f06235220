part polls {
    attribute n : Integer := 0;
    in attribute ready : Boolean;
    perform action a { while not ready { action poll; } then assign n := 5; }
    //@fsm:ltl F (n == 5) // expect: violated
}
part waits {
    in attribute ready : Boolean;
    exhibit state m {
        entry; then A;
        state A { do action { while not ready { } } } then B;
        accept after 1 [s] then Late;
        state B; state Late;
    }
    //@fsm:ltl G !Late // expect: violated
    //@fsm:ltl G !ready -> G !B // expect: proved
}
part cycles {
    exhibit state m {
        entry; then A;
        state A { do action { first start; then action read; then action show; then read; } } then B;
        state B;
    }
    //@fsm:ltl F B // expect: violated
}
