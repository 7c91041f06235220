part p {
    attribute w : Integer[2] default (0, 0); // expect: W_UNREAD
    attribute a : Integer :> w = 5;
    exhibit state m { entry; then A; state A; accept Go if w->includes(5) then B; state B; }
    //@fsm:ltl G !B // expect: unknown
}
