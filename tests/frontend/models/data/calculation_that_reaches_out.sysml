part p {
    attribute n : Integer := 0; // expect: W_UNREAD
    calc def Bump { assign n := n + 1; n }
    exhibit state m { entry; then R; state R; accept Go if Bump() > 0 then R; }
    assert constraint { n == 0 } // expect: unknown
}
