// Nothing says whether `v` passes between the ports.
port def P { attribute v : Integer default 0; } // expect: W_UNREAD
part p {
    part s {
        attribute n : Integer := 0;
        exhibit state k { entry; then A; state A; accept Go do assign n := 3 then A; }
        port o : P { :>> v = n; }
    }
    part c {
        port i : ~P;
        exhibit state m {
            entry; then A;
            state A; accept Go if i.v == 3 then Bad; accept Tick then A;
            state Bad; accept Back then A;
            //@fsm:ltl G !Bad // expect: unknown
        }
    }
    connect s.o to c.i;
}
