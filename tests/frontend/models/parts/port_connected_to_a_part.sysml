// Nothing says what `op` sends.
item def Stop;
part p {
    part op;
    part b {
        port o;
        exhibit state e { entry; then I; state I; accept Kick do action nop then I; }
    }
    part c {
        port i;
        exhibit state m {
            entry; then A;
            state A; accept Stop via i then Bad; accept T then A;
            state Bad; accept Back then A;
            //@fsm:ltl G !Bad // expect: violated
        }
    }
    connect b.o to c.i;
    connect op to c.i;
}
