// Each stay in `A` may have its own `k`.
part p {
    attribute last : Integer := 0;
    attribute had : Boolean := false;
    exhibit state m {
        entry; then A;
        state A { constant attribute k : Integer; } // expect: W_UNREAD
        transition first A accept Go if had and A.k != last then Bad;
        transition first A accept Again do action {
            assign last := A.k;
            then assign had := true;
        }
        then A;
        state Bad; accept Back then A;
        //@fsm:ltl G !Bad // expect: unknown
    }
}
