part def Fast { exhibit state modes { entry; then Idle; state Idle; accept Go then Busy; state Busy; } }
part def Slow { exhibit state modes { entry; then Idle; state Idle; } }
part def Line {
    variation part drive {
        variant part fast : Fast;
        variant part slow : Slow;
    }
    exhibit state modes { entry; then Off; state Off; accept Start do send Go() to drive then On; state On; }
}
part chosen : Line {
    part :>> drive = drive::fast;
    //@fsm:ltl G (Busy -> On) // expect: proved
    //@fsm:ltl G !Busy // expect: violated
}
part open : Line;
state def Modes {
    entry; then Run;
    variation state Run { variant state Eco; variant state Sport; }
}
