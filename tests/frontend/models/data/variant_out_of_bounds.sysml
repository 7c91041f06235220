// Only the second variant breaks the bound.
part p {
    attribute n : Integer := 0;
    exhibit state k { entry; then A; state A; accept Go do assign n := 3 then A; }
    variation part w {
        attribute k : Natural;
        variant part a { :>> k = 0; }
        variant part b { :>> k = -1; } // expect: violated
    }
}
