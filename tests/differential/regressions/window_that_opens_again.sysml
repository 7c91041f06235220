state def M {
    //@fsm:ltl F !(F[>=2 steps] again)
    entry; then A;
    state A;
    transition again first A accept Go then A;
}
