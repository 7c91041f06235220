part p {
    attribute n : Integer := 0;
    perform action {
        action inner {
            first start; then fork; then slow; then quick;
            action slow { accept after 2 [s]; then assign n := 1; }
            action quick { accept after 1 [s]; } then terminate;
        }
        then assign n := n + 2;
    }
    //@fsm:ltl F G (n == 2) // expect: proved
}
state def OfAState {
    entry; then A;
    state A { do action stop terminate; } // expect: W_UNREAD
    //@fsm:ltl G A // expect: unknown
}
