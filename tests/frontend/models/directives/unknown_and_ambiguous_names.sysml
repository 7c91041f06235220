state def M parallel {
    //@fsm:ltl G Idle // expect: E_AMBIGUOUS_NAME
    //@fsm:ltl G Idel // expect: E_UNKNOWN_NAME
    //@fsm:ltl G (amount > 0) // expect: E_UNKNOWN_NAME
    //@fsm:signal Load{int32 amount}
    //@fsm:property P = "G a.Idle";
    //@fsm:property P = "G b.Idle"; // expect: E_DIRECTIVE
    state a { entry; then Idle; state Idle; accept Load then Idle; }
    state b { entry; then Idle; state Idle; }
}
