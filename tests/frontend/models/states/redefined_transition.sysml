state def Base { entry; then A; state A; state B; state C; transition t first A accept Go then B; }
state def Derived :> Base {
    transition t first A accept Go then C; // expect: W_UNREAD
    // expect: unreachable B
}
