attribute def Size { attribute x : Integer; attribute twice : Integer = 2 * x; } // expect: W_UNREAD
part unit {
    attribute v : Size := new Size(0);
    exhibit state modes { entry; then A; state A; accept Go do assign v := new Size(5) then B; state B; }
    assert constraint { v.twice == 0 } // expect: unknown
    assert constraint { v.x <= 5 } // expect: proved
}
