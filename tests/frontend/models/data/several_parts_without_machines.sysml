part def Cell { attribute n : Integer := 0; }
part pack {
    part cells : Cell[2];
    //@fsm:ltl G (cells[2].n == 0) // expect: proved
    //@fsm:ltl G (cells[1].n == 0) // expect: violated
    exhibit state m { entry; then A; state A; accept Go do assign cells#(1).n := 1 then A; }
}
