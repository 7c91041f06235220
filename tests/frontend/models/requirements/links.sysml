state def M {
    //@fsm:req R1: Stays put
    //@fsm:req "R2"
    //@fsm:ltl G (A || B) // expect: LTL-01 proved
    entry; then A;
    state A { satisfy requirement : R3; }
    //@fsm:req R4
    transition first A accept Go if false then B;
    state B {
        //@fsm:req R5
    }
    // expect: requirement R1 passed, requirement R2 passed, requirement R3 unverified
    // expect: requirement R4 inconclusive, requirement R5 inconclusive
}
