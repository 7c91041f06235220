// The binding may hold of every `D`.
part def D {
    in attribute y : Integer;
    attribute x : Integer default 0;
    package Wires { bind x = y; } // expect: W_UNREAD
    exhibit state m {
        entry; then A;
        state A; accept Go if x == 1 then Bad; accept Tick then A;
        state Bad; accept Back then A;
        //@fsm:ltl G !Bad // expect: unknown
    }
}
part p { part d : D; }
