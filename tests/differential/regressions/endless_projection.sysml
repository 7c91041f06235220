// With its default projection, Z3's Spacer never returns from this, whatever its limits.
package Random1 {
    private import ScalarValues::*;
    private import SI::*;
    item def E1;
    item def E2;
    part system1 {
        //@fsm:ltl F G !E2
        //@fsm:ltl ((F (i1 < 0)) U S3)
        //@fsm:ctl AG !(t7 && !E2)
        //@fsm:ctl (EX (E2 -> !t9))
        //@fsm:ltl G !(E2 && S3)
        //@fsm:waypoint S3 before S2 from S4
        attribute x1 : Integer := 1;
        attribute b1 : Boolean := true;
        in attribute i1 : Integer { assert constraint { i1 >= 0 and i1 <= 2 } }
        in attribute u1 : Real { assert constraint { u1 >= 0.5 and u1 <= 1.0 } }
        attribute noon1 : Time::TimeInstantValue;
        part part1 {
            exhibit state machine1 {
                entry;
                then S1;
                state S1;
                state S2;
                state S3;
                state S4;
                transition t5 first S1 accept E2 do action { if (i1 == x1) and (not b1) { assign x1 := i1; } } then S2;
                transition t6 first S2 accept when (u1 > 0.5) or (i1 < 0) if u1 > 0.5 then S3;
                transition t7 first S2 accept when b1 then S3;
                transition t8 first S3 accept E1 if x1 >= 1 do action { assign x1 := i1; then if b1 { for k1 in 1..2 { assign x1 := (x1 + k1) % 2; } } } then S4;
                transition t9 first S3 accept E1 if x1 * x1 == 0 do action { if u1 > 0.5 { while x1 < 1 { assign x1 := x1 + 1; } } then while x1 < 2 { assign x1 := x1 + 1; } } then S1;
                transition t10 first S3 accept at noon1 if i1 < x1 do action { assign b1 := not b1; } then S2;
                transition t11 first S4 accept E2 do action { if i1 < x1 { assign b1 := false; } } then S1;
                transition t12 first S4 accept at noon1 if u1 <= 0.5 do action { if x1 * x1 > 0 { assign b1 := true; } } then S3;
            }
        }
    }
}
