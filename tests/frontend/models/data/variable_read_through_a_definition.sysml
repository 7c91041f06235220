part def Site { part tank { attribute n : Integer := 0; exhibit state modes { entry; then A; state A; accept Go do assign n := 5 then A; } } } // expect: W_UNREAD
part site : Site;
part alarm {
    exhibit state modes { entry; then A; state A; accept Go then A; }
    assert constraint { Site::tank.n == 0 } // expect: unknown
}
