// `r` is `A`.
part p {
    attribute n : Integer := 0;
    exhibit state k { entry; then A; state A; accept Go do assign n := 3 then A; }
    exhibit state m {
        entry; then A;
        state A; accept T then A;
        ref state r :> A { assert constraint { n < 2 } } // expect: unknown
    }
}
