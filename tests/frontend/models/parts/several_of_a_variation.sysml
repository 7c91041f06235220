// Each variant is verified, though the parts are copies.
variation part def V {
    attribute v : Integer;
    variant part a { :>> v = 0; }
    variant part b { :>> v = 9; }
}
part p {
    part w : V[2];
    exhibit state m {
        entry; then A;
        state A; accept Go if w#(2).v == 9 then Bad; accept Tick then A;
        state Bad; accept Back then A;
        //@fsm:ltl G !Bad // expect: proved, violated
    }
}
