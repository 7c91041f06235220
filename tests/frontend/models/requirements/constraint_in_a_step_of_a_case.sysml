part unit { attribute n : Integer := 0; exhibit state modes { entry; then A; state A; accept Go do assign n := 5 then A; } }
verification trial {
    subject u = unit;
    action evaluate { assert constraint { u.n < 2 } } // expect: W_UNREAD
}
