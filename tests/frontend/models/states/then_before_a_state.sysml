// `then state S` is a transition like any other: it awaits completion, and in a sketch it may fire at any time.
state Awaiting {
    entry;
    then state Work { entry; then Busy; state Busy; accept Finish then done; }
    then state Rest;
    //@fsm:ltl !Rest W Finish // expect: proved
    //@fsm:ctl EF Rest // expect: proved
}
state Sketch {
    entry;
    then state Off;
    then state Standby;
    then state On;
    transition first Off then On;
    //@fsm:ltl G (Off -> X !On) // expect: violated
}
