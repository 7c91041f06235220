part tank {
    attribute level : Integer := 0;
    exhibit state modes { entry; then A; state A; accept Go do assign levl := 5 then A; } // expect: E_UNKNOWN_NAME, W_UNREAD
}
part alarm {
    exhibit state modes { entry; then A; state A; accept Go then A; }
    assert constraint { tank.level == 0 } // expect: unknown
}
