// The other port is open.
item def Stop;
part p {
    part b {
        port o;
        exhibit state e { entry; then I; state I; accept Kick do action nop then I; }
    }
    part c {
        port i[2];
        exhibit state m {
            entry; then A;
            state A; accept Stop via i then Bad; accept T then A;
            state Bad; accept Back then A;
            //@fsm:ltl G !Bad // expect: violated
        }
    }
    connect [1] b.o to [1] c.i;
}
