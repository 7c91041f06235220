calc def Minus { in a : Integer; in b : Integer; a - b }
calc def Swapped :> Minus { in second :>> b; in first2 :>> a; }
part unit {
    exhibit state modes { entry; then A; state A; accept Go then A; }
    assert constraint { Swapped(1, 5) == -4 } // expect: unknown
    assert constraint { Swapped(second = 1, first2 = 5) == 4 } // expect: proved
}
