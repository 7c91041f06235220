part unit {
    attribute n : Integer := 0;
    exhibit state modes { entry; then A; state A; accept Go do assign n := 5 then A; }
}
requirement def Low { subject p :> unit; require constraint { p.n < 2 } } // expect: violated
verification trial { subject u = unit; objective : Low; }
