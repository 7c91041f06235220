part tank {
    attribute size : Integer = 9;
    attribute n : Integer := 0; exhibit state modes { entry; then A; state A; accept Go do assign n := 5 then A; } // expect: W_UNREAD
}
part alarm {
    exhibit state modes { entry; then A; state A; accept Go then A; }
    assert constraint { tank.n == 0 } // expect: unknown
    assert constraint { tank.size == 9 } // expect: proved
}
part pump { exhibit state modes { entry; then A; state A; accept Go then A; } }
requirement dry { subject p :> pump; require constraint { tank.n == 0 } } // expect: unknown
satisfy dry by pump;
