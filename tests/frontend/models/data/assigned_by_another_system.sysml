package Plant {
    attribute isOpen : Boolean := false;
    part valve { exhibit state v { entry; then A; state A; accept Go do assign isOpen := true then A; } } // expect: W_UNREAD
    part alarm {
        //@fsm:ltl G !Ringing // expect: unknown
        exhibit state a { entry; then Quiet; state Quiet; accept when isOpen then Ringing; state Ringing; }
    }
}
