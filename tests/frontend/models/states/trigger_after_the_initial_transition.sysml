state def M {
    entry; then A;
    accept Go then B; // expect: E_UNSUPPORTED
    state A;
    state B;
}
