part def Pump {
    attribute n : Integer := 0;
    exhibit state m { entry; then A; state A; transition first A accept Go do assign n := 1 then A; }
    assert not constraint c { n > 1 }
}
part pump : Pump { assert constraint :>> c { n > 1 } } // expect: violated

requirement <R1> quiet { subject p : Pump; require constraint { p.n == 0 } } // expect: violated
satisfy requirement quiet by pump; // expect: requirement R1 failed

requirement <R2> low { subject p : Pump; require constraint { p.n <= 1 } } // expect: proved
verification check { subject s = pump; objective { verify requirement low; } } // expect: requirement R2 passed

requirement def Lenient { subject p : Pump; assume constraint still { p.n == 0 } }
requirement <R3> strict : Lenient { require constraint :>> still { p.n == 0 } } // expect: violated
satisfy strict by pump; // expect: requirements R1 R2 R3
