// Each variant is sent in its own system.
item def Ok;
item def Fail;
part p {
    variation item e { variant item a : Ok; variant item b : Fail; }
    part s { exhibit state e { entry; then I; state I; accept Kick do send e to c then I; } }
    part c {
        exhibit state m {
            entry; then A;
            state A; accept Fail then Bad; accept Ok then A;
            state Bad; accept Back do send new Fail() to c then A;
            //@fsm:ltl G !Bad // expect: bounded, violated
        }
    }
}
