// The outer pick matters as well as the inner one.
part p {
    variation part w {
        attribute v : Integer;
        variant variation part a {
            variant part a1 { :>> v = 0; }
            variant part a2 { :>> v = 1; }
        }
        variant part b { :>> v = 9; }
    }
    exhibit state m {
        entry; then A;
        state A; accept Go if w.v == 9 then Bad; accept Tick then A;
        state Bad; accept Back then A;
        //@fsm:ltl G !Bad // expect: proved, violated
    }
}
