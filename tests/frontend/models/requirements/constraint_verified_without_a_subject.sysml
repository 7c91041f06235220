// No system checks this case.
part p {
    attribute n : Integer := 0;
    exhibit state k { entry; then A; state A; accept Go do assign n := 3 then A; }
}
requirement r { require constraint { p.n < 2 } }
verification c { objective { verify r; } } // expect: W_UNREAD
// expect: requirement r untraced
