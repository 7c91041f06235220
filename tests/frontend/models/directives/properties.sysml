// expect: LTL-02 violated
// option: ltl G !C
state def M {
    //@fsm:ltl A || B || C // expect: LTL-01 proved
    // @fsm:ctl EF state == C // expect: CTL-01 proved
    //@fsm:property Short = "G !C"; // expect: Short violated
    //@fsm:property name=Reach kind=Reachability formula="F C" req="R1" // expect: Reach proved
    //@fsm:waypoint B before C // expect: WAY-01 proved
    //@fsm:waypoint A before C from B // expect: WAY-02 violated
    //@fsm:complete // expect: COMPLETE-01 violated
    //@fsm:fair Go
    assert property Ends : F C; // expect: Ends proved
    @Meta : TemporalProperty about M { formula = "G (C -> G C)"; } // expect: Meta proved
    entry; then A; state A; accept Go then B; state B; accept Go then C; state C;
}
