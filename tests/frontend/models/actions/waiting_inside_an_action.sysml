state def Waits {
    attribute n : Integer := 0;
    entry; then On;
    state On { do action { accept Go; then assign n := 5; } }
    //@fsm:ltl F n == 5 // expect: violated
}
state def InAnEntryAction {
    attribute n : Integer := 0;
    entry; then On;
    state On { entry action { accept Go; then assign n := 5; } } // expect: W_UNREAD
    //@fsm:ltl F n == 5 // expect: unknown
}
state def InATransition {
    attribute n : Integer := 0;
    entry; then On; state On;
    transition first On accept Go then On { if true { assign n := 5; } } // expect: W_UNREAD
}
