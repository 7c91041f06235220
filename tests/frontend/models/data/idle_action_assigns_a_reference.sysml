// `g` may be `pump`.
part def Pump {
    attribute level : Integer := 0;
    exhibit state m {
        entry; then A;
        state A; accept Go if level == 9 then Bad; accept Tick then A;
        state Bad; accept Back then A;
        //@fsm:ltl G !Bad // expect: unknown
    }
}
part p { part pump : Pump; ref part g : Pump; perform action fill { assign g.level := 9; } } // expect: W_UNREAD
