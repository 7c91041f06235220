part def Cell {
    attribute top : Integer default 1;
    attribute n : Integer := 0;
    satisfy low by self;
    exhibit state m { entry; then A; state A; accept Go do assign n := top then A; }
}
requirement low { subject c : Cell; require constraint { c.n < 2 } } // expect: violated
part pack { part a : Cell; part b : Cell { attribute :>> top = 2; } }
// expect: requirement low failed
