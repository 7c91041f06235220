// `k` may be a machine of its own, or a state that is never entered.
part p {
    attribute n : Integer := 0;
    entry; then X;
    state X;
    state Y;
    transition first X accept T then Y;
    transition first Y accept T then X;
    exhibit state k { entry; then U; state U; accept Go do assign n := 1 then U; } // expect: W_UNREAD
    assert constraint { n == 0 } // expect: unknown
}
