item def Load { attribute mass : Integer default 0; }
part unit {
    part a;
    part b { item held : Load; exhibit state modes { entry; then A; state A; accept Go then A; } }
    flow of Load from a to b.held; // expect: W_UNREAD
    assert constraint { b.held.mass == 0 } // expect: unknown
}
