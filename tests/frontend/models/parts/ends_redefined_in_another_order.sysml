flow def Feed { end giver; end taker; }
part unit {
    part a { out attribute v : Integer = 1; }
    part b { attribute v : Integer := 0; exhibit state modes { entry; then A; state A; accept Go then A; } }
    flow feed : Feed { end :>> taker ::> b.v; end :>> giver ::> a.v; } // expect: W_UNREAD
    assert constraint { b.v == 0 } // expect: unknown
}
