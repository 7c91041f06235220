// Both cells count in `users`.
attribute users : Integer := 0;
part cells[2] { // expect: W_UNREAD
    exhibit state m {
        entry; then A;
        state A; accept Go do assign users := users + 1 then B;
        state B; accept Back do assign users := users - 1 then A;
    }
    assert constraint { users < 2 } // expect: unknown
}
