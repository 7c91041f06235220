part unit {
    attribute five : Integer = 5;
    attribute k : Integer := 0;
    exhibit state modes { entry; then A; state A; accept Go then B; state B { bind k = five; } } // expect: W_UNREAD
    assert constraint { k == 5 } // expect: unknown
}
