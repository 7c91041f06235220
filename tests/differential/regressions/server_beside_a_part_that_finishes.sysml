// The solver cannot tell that part2 is only finishing, and must not claim that part1 is stuck.
package Random1 {
    part system1 {
        //@fsm:sync E1 between part1, part2
        in attribute u1 : Real { assert constraint { u1 >= 0.5 and u1 <= 2.5 } }
        attribute u2 : Real := 0.5;
        part part1 {
            exhibit state machine1 {
                then S1;
                state S1;
                state S2 {
                }
                transition t3 first S1 accept E1 then S2;
                transition t4 first S2 accept E2 then S1;
            }
        }
        part part2 {
            exhibit state machine2 {
                then S6;
                state S6 {
                }
                state S8 {
                }
                transition t10 first S6 do action { assign u2 := u1; then assign u2 := u1; } then S8;
                transition t13 first S8 accept E1 then terminate;
            }
        }
    }
}
