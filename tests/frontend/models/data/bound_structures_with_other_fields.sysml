// What comes in as `a` has a `w` too.
attribute def A1 { attribute v : Integer; }
attribute def B1 { attribute w : Integer default 0; }
part p {
    in attribute a : A1;
    attribute b : B1; // expect: W_UNREAD
    bind a = b;
    exhibit state m {
        entry; then A;
        state A; accept Go if b.w == 9 then Bad; accept Tick then A;
        state Bad; accept Back then A;
        //@fsm:ltl G !Bad // expect: unknown
    }
}
