part p {
    in attribute eager : Boolean; attribute took : Boolean := false; attribute seen : Boolean := false;
    exhibit state m {
        entry; then Run;
        state Run { do action { accept E; then assign took := true; } }
        transition first Run accept E if eager then Out;
        state Out;
    }
    //@fsm:ltl G eager -> G !took // expect: proved
    //@fsm:ltl G !took // expect: violated
}
