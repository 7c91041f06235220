// What a binding gives to `x` must be a Natural.
part p {
    attribute n : Integer := 0;
    exhibit state k { entry; then A; state A; accept Go do assign n := 3 then A; }
    attribute d : Integer = 2 - n;
    part c { in attribute x : Natural; } // expect: violated
    bind c.x = d;
}
