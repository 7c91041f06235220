// The timer can never expire, so no run is fair.
package Random1 {
    part system1 {
        //@fsm:ltl (G (E2 R (not b1)))
        attribute b1 : Boolean := true;
        part part1 {
            exhibit state machine1 {
                then S1;
                state S1;
                state S2;
                state S3;
                transition t4 first S1 accept after 1 [s] then S2;
                transition t5 first S1 then S1;
                transition t7 first S2 accept E2 then S3;
            }
        }
    }
}
