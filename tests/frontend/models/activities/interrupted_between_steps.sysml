part p {
    attribute a : Boolean := false; attribute b : Boolean := false;
    exhibit state m {
        entry; then Idle;
        state Idle; accept Go then Work;
        state Work { do action { assign a := true; then assign b := true; } }
        accept Stop then Stopped;
        transition first Work then Done;
        state Stopped; state Done;
    }
    //@fsm:ltl G (b -> a) // expect: proved
    //@fsm:ctl EF (Stopped && !a) // expect: proved
    //@fsm:ctl EF (Stopped && a && !b) // expect: proved
    //@fsm:ltl G (Done -> a && b) // expect: proved
    //@fsm:ltl G (Work -> F[<=0 s] (Done || Stopped)) // expect: proved
}
