// The full queue ends every fair run, and the finite counterexample stands.
package Random1 {
    part system1 {
        //@fsm:ctl AG !((x1 == 2) && S10)
        attribute x1 : Integer := 1;
        part part1 {
            exhibit state machine1 {
                then S1;
                state S1 {
                    exit action { send new M1() to part1; }
                }
                state S2;
                transition t3 first S1 accept at noon1 then S2;
                transition t4 first S1 then S1;
            }
        }
        part part2 {
            exhibit state machine2 {
                then S8;
                state S8 {
                    entry action { assign x1 := (x1 + 1) % 3; }
                }
                state S10;
                transition t12 first S8 accept at noon1 then S10;
            }
        }
    }
}
