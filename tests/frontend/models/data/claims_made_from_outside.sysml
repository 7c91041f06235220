// None of these is in the system, and none names it directly.
part def Pump {
    attribute n : Integer := 0;
    exhibit state m { entry; then A; state A; transition first A accept Go do assign n := 1 then A; }
}
part pump : Pump;

constraint idle { pump.n == 0 }
assert idle; // expect: violated

attribute total = pump.n + 1;
assert constraint { total == 1 } // expect: violated

attribute twice = 2 * pump.n { assert constraint { twice <= 2 } } // expect: proved

calc def Load { return r : Integer = pump.n; }
assert constraint { Load() == 0 } // expect: violated

requirement quiet { subject p : Pump; require constraint { p.n == 0 } } // expect: violated
part def Watcher {
    ref part watched : Pump;
    assert constraint { watched.n == 0 } // expect: violated
    satisfy quiet by watched;
}
part watcher : Watcher { ref part :>> watched = pump; }

part def Camera { ref part seen : Pump; part lens { assert constraint { seen.n == 0 } } } // expect: violated
part camera : Camera;
bind camera.seen = pump;

part gauge { attribute shown : Integer; assert constraint { shown == 0 } } // expect: violated
bind gauge.shown = pump.n;

part def Unrelated { attribute size : Integer = 3; assert constraint { size < 2 } }
part unrelated : Unrelated;

item record { assert constraint { pump.n == 0 } } // expect: violated

part def Monitor { attribute v : Integer; assert constraint { v == 0 } } // expect: violated
part def Watched {
    attribute <n1> n : Integer := 0;
    exhibit state m { entry; then A; state A; transition first A accept Go do assign n := 1 then A; }
    ref part monitor : Monitor { :>> v = n; }
    ref part stranger : Unrelated;
    perform action always { assert constraint { n == 0 } } // expect: unknown
    //@fsm:ltl G n1 == 0 // expect: violated
}

part def Cell {
    attribute n : Integer := 0 { assert constraint { n < 2 } } // expect: proved
    ref part probe { assert constraint { n < 1 } } // expect: violated
    state m { entry assign n := 1; then A; state A; }
}
part battery { part one : Cell; part two : Cell; }
