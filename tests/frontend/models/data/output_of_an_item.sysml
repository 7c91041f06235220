// Nothing says what `probe` puts out.
part p {
    item probe { out attribute v : Integer := 0; }
    exhibit state m {
        entry; then A;
        state A; accept Go if probe.v == 1 then Bad; accept Tick then A;
        state Bad; accept Back then A;
        //@fsm:ltl G !Bad // expect: violated
    }
}
