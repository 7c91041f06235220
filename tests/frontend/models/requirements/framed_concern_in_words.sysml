// Words beside a formal constraint keep the requirement from passing.
part p {
    attribute n : Integer := 0;
    exhibit state k { entry; then A; state A; accept Go do assign n := 3 then A; }
}
concern q { require constraint { doc /* It is quiet. */ } } // expect: unknown
requirement r { subject s; require constraint { p.n >= 0 } frame q; } // expect: proved
satisfy r by p;
// expect: requirement r inconclusive
