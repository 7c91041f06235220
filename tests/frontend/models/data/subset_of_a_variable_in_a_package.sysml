// `x` is `y`.
attribute y : Integer := 0; // expect: W_UNREAD
part p {
    attribute x : Integer :> y;
    exhibit state e { entry; then I; state I; accept Kick do assign x := 9 then I; }
    assert constraint { y == 0 } // expect: unknown
}
