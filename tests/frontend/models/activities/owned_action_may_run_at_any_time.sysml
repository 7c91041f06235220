part p {
    attribute n : Integer := 0;
    action bump { assign n := if n < 3 ? n + 1 else n; }
    exhibit state m { entry; then A; state A; accept Go then A; }
    //@fsm:ltl G (n <= 3) // expect: proved
    //@fsm:ltl G (n <= 2) // expect: violated
    //@fsm:ltl F (n > 0) // expect: violated
}
part q {
    attribute n : Integer := 0; attribute other : Boolean := false;
    action pulse { assign n := n + 1; then assign n := n - 1; } // expect: W_UNREAD
    exhibit state m { entry; then A; state A; accept Go then A; }
    //@fsm:ltl G (n <= 1) // expect: unknown
    //@fsm:ltl G (n == 0) // expect: violated
    //@fsm:ltl G !other // expect: proved
}
part r {
    attribute n : Integer := 0;
    exhibit state m {
        entry; then A;
        state A; accept Go then B;
        state B { action spoil { assign n := 1; } } then C;
        state C;
    }
    //@fsm:ltl G (A -> n == 0) // expect: proved
    //@fsm:ltl G (n == 0) // expect: violated
    //@fsm:ltl G (B -> F C) // expect: proved
}
