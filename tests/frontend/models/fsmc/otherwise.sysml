state def M {
    attribute isOk : Boolean = true;
    // expect: unreachable Bad
    entry; then A;
    state A; choice C; state Good; state Bad;
    transition from A accept Go to C;
    transition from C if isOk to Good;
    transition from C if otherwise to Bad;
}
