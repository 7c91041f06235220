state def M {
    in attribute isOk : Boolean;
    //@fsm:assume G !Break
    //@fsm:fair isOk
    //@fsm:ltl G !Broken // expect: proved
    //@fsm:ltl G F isOk // expect: proved
    //@fsm:ctl AG !Broken // expect: violated
    entry; then A; state A; accept Break then Broken;
    //@fsm:final
    state Broken;
}
