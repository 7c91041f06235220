calc def Dropped { in x : Real; attribute r : Real := 0; assign r := 1 / x; 0 }
calc def Guarded { in x : Real; attribute r : Real := 0; if x != 0 { assign r := 1 / x; } r }
calc def Ignores { in x : Real; 0 }
part def Base {
    in attribute y : Real;
    attribute n : Real := 0;
    action step;
    exhibit state m { entry; then A; state A; accept Go do step then A; }
}
part statement : Base {
    action :>> step { assign n := Dropped(y); }
    //@fsm:ltl G A // expect: unknown
}
part guarded : Base {
    action :>> step { assign n := Guarded(y); }
    //@fsm:ltl G A // expect: proved
}
part argument : Base {
    action :>> step { assign n := Ignores(1 / y); }
    //@fsm:ltl G A // expect: unknown
}
part opaque : Base {
    action :>> step { in attribute v : Real = 1 / y; }
    //@fsm:ltl G A // expect: unknown
}
part called : Base {
    action :>> step { attribute t : Real := Dropped(y); assign n := 1; }
    //@fsm:ltl G A // expect: unknown
}
part listed : Base {
    action :>> step { assign n := size((1 / y, 2)); }
    //@fsm:ltl G A // expect: unknown
}
