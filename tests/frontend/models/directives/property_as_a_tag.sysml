metadata def <safe> Safe :> Statecert::TemporalProperty { :>> formula = "G !A"; }
#safe part unit { // expect: E_DIRECTIVE
    exhibit state modes { entry; then A; state A; accept Go then A; }
}
