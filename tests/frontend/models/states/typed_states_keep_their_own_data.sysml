state def Latch {
    in attribute isArmed : Boolean;
    attribute isSet : Boolean := false;
    entry; then Wait;
    state Wait;
    accept Go if isArmed do assign isSet := true then Wait;
}
state def Pair parallel {
    state left : Latch { in isArmed = true; }
    state right : Latch { in isArmed = false; }
    //@fsm:ltl G !left.isSet // expect: violated
    //@fsm:ltl G !right.isSet // expect: proved
}
