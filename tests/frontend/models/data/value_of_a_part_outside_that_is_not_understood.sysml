part tank : Vendor::Tank { attribute n : Integer := 0; } // expect: W_UNREAD
part valve { attribute n : Integer := 0; action drive { language "C" /* n = 5; */ } } // expect: W_UNREAD
part alarm {
    exhibit state modes { entry; then A; state A; accept Go then A; }
    assert constraint { tank.n == 0 } // expect: unknown
    assert constraint { valve.n == 0 } // expect: unknown
}
