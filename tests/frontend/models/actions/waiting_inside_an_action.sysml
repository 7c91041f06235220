state def Waits {
    attribute n : Integer := 0;
    entry; then On;
    state On { do action { accept Go; then assign n := 5; } } // expect: W_UNREAD
    //@fsm:ltl F n == 5 // expect: unknown
}
state def InATransition {
    attribute n : Integer := 0;
    entry; then On; state On;
    transition first On accept Go then On { if true { assign n := 5; } } // expect: W_UNREAD
}
