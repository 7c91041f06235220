// `o` sends `Go` too.
item def Go;
part c {
    port i;
    exhibit state m {
        entry; then A;
        state A; accept Go then Bad;
        state Bad; accept Back do send new Go() to c then A;
        //@fsm:ltl G !Bad // expect: violated
    }
}
part o {
    port q;
    exhibit state e { entry; then I; state I; accept Kick do send new Go() via q then I; }
}
connect o.q to c.i;
