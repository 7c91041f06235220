state def Base {
    attribute n : Integer := 0;
    entry; then Off;
    state Off;
    state On;
    transition start first Off accept Go then On;
}
state def Derived :> Base {
    // expect: systems Derived
    attribute :>> n := 4;
    state :>> On { entry; then Warm; state Warm; }
    state Fault;
    transition first On accept Break then Fault;
    //@fsm:ltl G (n == 4 && (On -> Warm)) // expect: proved
    //@fsm:ltl G !Fault // expect: violated
}
