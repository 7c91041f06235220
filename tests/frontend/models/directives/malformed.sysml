//@fsm:ltl G A // expect: E_DIRECTIVE
state def M {
    //@fsm:lt G A // expect: E_DIRECTIVE
    //@fsm:ltl // expect: E_DIRECTIVE
    //@fsm:ltl AG A // expect: E_DIRECTIVE
    //@fsm:ctl G A // expect: E_DIRECTIVE
    //@fsm:ltl G (A // expect: E_DIRECTIVE
    //@fsm:ltl F[<=3 kg] A // expect: E_DIRECTIVE
    //@fsm:property name=P // expect: E_DIRECTIVE
    //@fsm:property name=P formla="G A" // expect: E_DIRECTIVE
    //@fsm:waypoint A after A // expect: E_DIRECTIVE
    //@fsm:complete A // expect: E_DIRECTIVE
    //@fsm:fair G A // expect: E_DIRECTIVE
    //@fsm:assume EF A // expect: E_DIRECTIVE
    //@fsm:queue 0 // expect: E_DIRECTIVE
    //@fsm:sync Go // expect: E_DIRECTIVE
    //@fsm:external // expect: E_DIRECTIVE
    //@fsm:var type=int32 // expect: E_DIRECTIVE
    //@fsm:signal Msg{int32} // expect: E_DIRECTIVE
    //@fsm:defer // expect: E_DIRECTIVE
    //@fsm:final // expect: E_DIRECTIVE
    entry; then A;
    //@fsm:final now // expect: E_DIRECTIVE
    state A;
    //@fsm:priority high // expect: E_DIRECTIVE
    accept Go then A;
}
