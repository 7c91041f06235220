state def NoSign {
    entry; then On; state On;
    // fsm:ltl G On // expect: E_DIRECTIVE
    //@fms:ltl G On // expect: E_DIRECTIVE
    // fsm: this remark is no directive
}
state def Metadata {
    entry; then On; state On;
    @safe : TemporalProprety { formula = "G On"; } // expect: E_DIRECTIVE
    @Rationale { formula = "unrelated"; }
}
