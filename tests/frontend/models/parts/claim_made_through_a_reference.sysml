// `view1` is `p`.
part p {
    attribute n : Integer := 0;
    exhibit state k { entry; then A; state A; accept Go do assign n := 3 then A; }
}
ref part view1 :> p { assert constraint { n < 2 } } // expect: W_UNREAD
