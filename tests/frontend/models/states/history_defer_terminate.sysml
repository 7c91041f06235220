state def Job {
    //@fsm:queue 1
    //@fsm:ltl G ((Fine && Pause && X Deep) -> X X Fine) // expect: proved
    //@fsm:ltl G ((Fine && Pause && X Shallow) -> X X Rough) // expect: proved
    //@fsm:ltl G ((Paused && Step && X Shallow) -> F Fine) // expect: proved
    entry; then Work;
    state Work {
        entry; then Cut;
        state Cut { entry; then Rough; state Rough; accept Step then Fine; state Fine; }
    }
    state Paused { defer Step; }
    transition from Work accept Pause to Paused;
    transition from Paused accept Deep to Work[H*];
    transition from Paused accept Shallow to Work[H];
}
state def Fuse {
    //@fsm:ltl G (Blow -> X G !Whole) // expect: proved
    entry; then Whole;
    state Whole;
    accept Blow then terminate;
}
