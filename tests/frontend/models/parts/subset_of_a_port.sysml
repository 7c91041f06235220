// `j` may be `i`, and `op` may send anything.
item def Stop;
part p {
    part op { port o; }
    part b {
        port o;
        exhibit state e { entry; then I; state I; accept Kick do action nop then I; }
    }
    part c {
        port i;
        port j :> i; // expect: W_UNREAD
        exhibit state m {
            entry; then A;
            state A; accept Stop via i then Bad; accept T then A;
            state Bad; accept Back then A;
            //@fsm:ltl G !Bad // expect: unknown
        }
    }
    connect b.o to c.i;
    connect op.o to c.j;
}
