part def P {
    attribute n : Integer := 0;
    action bump { assign n := 1; }
    action def Twice { in by_ : Integer; first start; then assign n := by_; then assign n := n * 2; then done; }
    //@fsm:ltl G (B -> n == 1) // expect: proved
    //@fsm:ltl G (C -> n == 6) // expect: proved
    exhibit state m {
        entry; then A;
        state A;
        accept Go do bump then B;
        state B;
        accept Go do action : Twice { in by_ = 3; } then C;
        state C;
    }
}
part two { part a : P; part b : P;
    //@fsm:ltl G (a.n == b.n) // expect: violated
}
