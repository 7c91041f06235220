item def Go;
part s {
    attribute got : Boolean := false;
    perform action listen { action take accept Go; then assign got := true; }
    exhibit state m { entry send new Go() to listen.take; then A; state A; }
    //@fsm:ltl F got // expect: proved
}
part t {
    exhibit state m {
        entry; then A;
        state A { do action listen { accept Go; } }
        accept Kick do send new Go() to A.listen then A; // expect: W_UNREAD
    }
    //@fsm:ltl G A // expect: unknown
}
