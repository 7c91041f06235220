part p {
    attribute n : Integer := 0;
    exhibit state m {
        entry; then On;
        state On {
            do action { assign n := 0; then accept Tick; then assign n := 1; }
            entry; then A;
            state A; accept Next then B;
            state B; accept Next then done;
        }
        transition first On then Off;
        transition first On accept Pause then Paused;
        state Paused;
        transition first Paused accept Resume then On[H];
        state Off;
    }
    //@fsm:ltl G (Off -> n == 1) // expect: proved
    //@fsm:ltl !Off W B // expect: proved
    //@fsm:ctl EF Off // expect: proved
    //@fsm:ltl G (B && X Paused -> X (!A W B)) // expect: proved
}
