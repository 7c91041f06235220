package Brakes {
    requirement <'R1'> bounded { subject b : Brake; require constraint { b.level <= 1 } } // expect: proved
    requirement <'R2'> same { doc /* The level is never negative. */ subject b : Brake; require constraint { b.level >= 0 } } // expect: proved
    part def Brake {
        attribute level : Integer = 0;
        exhibit state modes {
            entry; then Off;
            //@fsm:req R3: Braking starts
            state Off;
            accept Press do assign level := 1 then On;
            //@fsm:req R3: Braking ends // expect: W_SHARED_ID
            state On;
            accept Release do assign level := 0 then Off;
        }
    }
    part brake : Brake;
    satisfy bounded by brake;
    satisfy same by brake;
}
package Lights {
    requirement <'R1'> lit { doc /* The light is on while braking. */ } // expect: W_SHARED_ID
    requirement <'R2'> repeated { doc /* The level is never negative. */ }
}
// expect: requirement R1 inconclusive, requirement R2 passed
