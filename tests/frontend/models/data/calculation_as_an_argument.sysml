calc def Scale { in x : Integer; x }
calc shifted : Scale { in x : Integer; x + 10 }
calc def Apply { in calc f : Scale; in y : Integer; f(y) }
part unit {
    exhibit state modes { entry; then A; state A; accept Go then A; }
    assert constraint { Apply(shifted, 1) == 1 } // expect: violated
    assert constraint { Apply(shifted, 1) == 11 } // expect: proved
}
