// Nothing reads `left`, and it still has the bounds of its type.
part p {
    attribute n : Integer := 0;
    exhibit state k { entry; then A; state A; accept Go do assign n := 3 then A; }
    attribute left : Natural = 2 - n; // expect: violated
}
