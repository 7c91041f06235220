part p {
    in attribute hot : Boolean; attribute n : Integer := 0;
    exhibit state m {
        entry; then Run;
        state Run { do action { accept after 2 [s]; then assign n := 1; then accept when hot; then assign n := 2; } }
        then End;
        state End;
    }
    //@fsm:ltl F[<=2 s] (n == 1) // expect: proved
    //@fsm:ltl F[<=1 s] (n == 1) // expect: violated
    //@fsm:ltl F End // expect: violated
    //@fsm:ltl G hot -> F[<=2 s] End // expect: proved
}
