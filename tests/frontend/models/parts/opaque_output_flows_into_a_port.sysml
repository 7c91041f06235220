// Nothing says when `w` puts out a `Stop`.
item def Stop;
port def P { in item s : Stop; }
part p {
    part b {
        port o : ~P;
        perform action w { out item r : Stop; }
        flow w.r to o.s;
        exhibit state e { entry; then I; state I; accept Kick do action nop then I; }
    }
    part c {
        port i : P;
        exhibit state m {
            entry; then A;
            state A; accept Stop via i then Bad; accept T then A;
            state Bad; accept Back then A;
            //@fsm:ltl G !Bad // expect: violated
        }
    }
    connect b.o to c.i;
}
