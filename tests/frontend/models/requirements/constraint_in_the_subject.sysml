// What is asserted of the subject is not lost.
part def D {
    attribute n : Integer := 0;
    exhibit state k { entry; then A; state A; accept Go do assign n := 3 then A; }
}
requirement def R {
    subject s : D { assert constraint { s.n < 2 } } // expect: unknown
    require constraint { s.n < 9 } // expect: proved
}
part p : D;
satisfy requirement r : R by p;
// expect: requirement r passed
