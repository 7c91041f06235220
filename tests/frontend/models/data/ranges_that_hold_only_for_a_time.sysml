part unit {
    in attribute s : Integer { #OnlyAtStart assert constraint { s < 3 } } // expect: W_UNREAD
    in attribute t : Integer;
    exhibit state modes {
        entry; then A; state A; accept Go then B;
        state B { in attribute u : Integer { assert constraint { u < 3 and t < u } } } // expect: W_UNREAD
    }
    assert constraint { s < 3 } // expect: unknown
    assert constraint { t < 3 } // expect: unknown
}
