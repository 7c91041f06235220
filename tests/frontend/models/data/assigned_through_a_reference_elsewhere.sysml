// The pump of a `Ctl` is some `Pump`.
part def Pump {
    attribute level : Integer := 0;
    exhibit state m {
        entry; then A;
        state A; accept Go if level == 9 then Bad; accept Tick then A;
        state Bad; accept Back then A;
        //@fsm:ltl G !Bad // expect: unknown
    }
}
part def Ctl {
    ref part pump : Pump;
    exhibit state e { entry; then I; state I; accept Kick do assign pump.level := 9 then I; } // expect: W_UNREAD
}
