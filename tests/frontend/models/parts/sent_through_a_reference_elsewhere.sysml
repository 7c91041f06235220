// A `Ctl` sends `Stop` to some `Pump`.
item def Stop;
part def Pump {
    exhibit state m {
        entry; then A;
        state A; accept Stop then Bad;
        state Bad; accept Back do send new Stop() to self then A;
        //@fsm:ltl G !Bad // expect: violated
    }
}
part def Ctl {
    ref part pump : Pump;
    exhibit state e { entry; then I; state I; accept Kick do send new Stop() to pump then I; }
}
