calc def Twice { in a : Integer; return r : Integer; 2 * a }
part unit {
    attribute n : Integer := 0; exhibit state modes { entry; then A; state A; accept Go do assign n := 5 then A; }
    attribute k : Integer default 0;
    calc c : Twice { in a = n; return :>> r = k; } // expect: W_UNREAD
    assert constraint { k == 0 } // expect: unknown
}
