// The two sensors may differ.
part def S { out attribute v : Integer; }
part def C {
    in attribute x : Integer;
    exhibit state m { entry; then A; state A; accept Go then A; }
}
part p {
    part s : S[2];
    part c : C[2];
    flow s.v to c.x;
    assert constraint { c#(1).x == c#(2).x } // expect: unknown
}
