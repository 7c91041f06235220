part tank { attribute n : Integer := 0; exhibit state modes { entry; then A; state A; accept Go do assign n := 5 then A; } } // expect: W_UNREAD
part alarm {
    exhibit state modes { entry; then A; state A; accept Go then A; }
    //@fsm:ltl G tank.n == 0 // expect: unknown
}
