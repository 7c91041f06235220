part def Near {
    attribute n : Integer := 0;
    state s {
        attribute count : Integer := 0;
        inout attribute shared : Integer;
        entry; then a; state a; accept Go do { count = 1; shared = 1; } then a;
    }
    exhibit s;
    bind s.shared = n;
    assert constraint { s.count == 0 } // expect: violated
    assert constraint { n == s.count } // expect: proved
}

state far {
    attribute count : Integer := 0;
    entry; then a; state a; accept Go do assign count := 1 then a;
}
part def Chained {
    exhibit state e references far;
    assert constraint { far.count == 0 } // expect: violated
}
part def Qualified {
    exhibit state e references far;
    assert constraint { far::count == 0 } // expect: violated
}
