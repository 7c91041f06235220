// Nothing says whether `v` passes along the connection.
part p {
    part s { out attribute v : Integer; }
    part c {
        attribute v : Integer := 0; // expect: W_UNREAD
        exhibit state m {
            entry; then A;
            state A; accept Go if v == 1 then Bad; accept Tick then A;
            state Bad; accept Back then A;
            //@fsm:ltl G !Bad // expect: unknown
        }
    }
    connect s.v to c.v;
}
