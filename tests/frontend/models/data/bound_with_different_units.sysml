// `b` is 1000.
part p {
    attribute a : Real [m] := 1;
    part c {
        in attribute b : Real [mm]; // expect: W_UNREAD
        exhibit state m {
            entry; then A;
            state A; accept Go if b > 500 then Bad; accept Tick then A;
            state Bad; accept Back then A;
            //@fsm:ltl G !Bad // expect: unknown
        }
    }
    bind c.b = a;
}
