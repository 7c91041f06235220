state def Meter {
    attribute n : Integer := 0;
    //@fsm:assume G (Tick -> 3 % n == 0)
    //@fsm:ltl G Idle // expect: unknown
    entry; then Idle;
    state Idle;
    accept Tick do assign n := 1 - n then Idle;
}
