enum def Command { go; halt; }
part literal {
    exhibit state modes {
        entry; then Waiting;
        state Waiting { entry send Command::halt to that; }
        accept c : Command if c == Command::halt then Halted;
        accept c : Command if c == Command::go then Going;
        state Halted;
        state Going;
    }
    //@fsm:ltl F Halted // expect: proved
}
part numbers {
    exhibit state modes {
        entry; then Waiting;
        state Waiting { entry send 3 to self; } // expect: W_UNREAD
        accept v : Real then Waiting;
    }
}
state def CatchAll {
    entry; then Waiting; state Waiting;
    accept any : Anything then Waiting; // expect: W_UNREAD
}
