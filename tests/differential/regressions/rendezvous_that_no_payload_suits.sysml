// The guards of the two machines contradict each other, and the payload must stay finite.
package Random1 {
    item def E1 { attribute f1 : Integer { assert constraint { f1 >= 0 and f1 <= 1 } } }
    part system1 {
        //@fsm:ltl G !(S1 && S7)
        //@fsm:sync E1 between part1, part2
        attribute x1 : Integer := 2;
        part part1 {
            exhibit state machine1 {
                then S1;
                state S1;
                state S2;
                transition t3 first S1 accept after 2 [s] do action { assign x1 := (x1 + 1) % 3; then assign x1 := 2 - x1; } then S2;
                transition t4 first S2 accept p1 : E1 if p1.f1 == 0 then S1;
            }
        }
        part part2 {
            exhibit state machine2 {
                then S7;
                state S7 {
                }
                state S8 {
                }
                state S9;
                transition t13 first S8 accept p1 : E1 if p1.f1 > 0 do action { assign x1 := p1.f1; } then S9;
            }
        }
    }
}
