state def M {
    in attribute isHot : Boolean;
    //@fsm:ltl G ((Idle && isHot) -> X Hot) // expect: proved
    //@fsm:ltl G (Hot -> F Late) // expect: proved
    //@fsm:ltl G (Hot -> F[<=1 h] Late) // expect: violated
    attribute noon : Time::TimeInstantValue;
    entry; then Idle;
    state Idle;
    accept when isHot then Hot;
    state Hot;
    accept at noon then Late;
    state Late;
}
