// An output has the bounds of its type, though nothing reads it.
port def P { out attribute v : Natural; }
part p {
    attribute n : Integer := 0;
    exhibit state k { entry; then A; state A; accept Go do assign n := 3 then A; }
    port o : P { :>> v = 2 - n; } // expect: violated
}
