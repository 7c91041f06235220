// The binding reaches `v`.
attribute def L1 { attribute v : Integer default 0; }
attribute def L2 { attribute a : L1; } // expect: W_UNREAD
attribute def L3 { attribute a : L2; }
attribute def L4 { attribute a : L3; }
attribute def L5 { attribute a : L4; }
part p {
    in attribute i : L5;
    attribute s : L5;
    bind s = i;
    exhibit state m {
        entry; then A;
        state A; accept Go if s.a.a.a.a.v == 1 then Bad; accept Tick then A;
        state Bad; accept Back then A;
        //@fsm:ltl G !Bad // expect: unknown
    }
}
