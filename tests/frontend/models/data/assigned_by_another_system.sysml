package Plant {
    attribute isOpen : Boolean := false; // expect: W_UNREAD
    part valve { exhibit state v { entry; then A; state A; accept Go do assign isOpen := true then A; } }
    part alarm {
        //@fsm:ltl G !Ringing
        exhibit state a { entry; then Quiet; state Quiet; accept when isOpen then Ringing; state Ringing; }
    }
}
