state def M {
    entry; then A;
    accept Go then B; // expect: W_UNREAD
    state A;
    state B;
}
