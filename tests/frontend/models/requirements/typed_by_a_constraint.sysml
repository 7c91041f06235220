// The expression of its type is part of the requirement.
constraint def Low { in v : Integer; v < 2 }
part p {
    attribute n : Integer := 0;
    exhibit state k { entry; then A; state A; accept Go do assign n := 3 then A; }
}
requirement r : Low { subject s :> p; in :>> v = p.n; require constraint { p.n >= 0 } } // expect: proved
satisfy r by p; // expect: violated
// expect: requirement r failed
