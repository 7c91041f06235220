// The first value of `x` does not narrow `y`.
part p {
    in attribute y : Integer;
    part c {
        in attribute x : Integer := 0;
        attribute seen : Integer := 0;
        exhibit state m { entry assign seen := x; then A; state A; accept Go then A; }
        assert constraint { seen == 0 } // expect: violated
    }
    bind c.x = y;
}
