// Both `a` and `b` follow `s`, so `a` may come last.
part p {
    attribute n : Integer := 0;
    action def W {
        action a { assign n := 1; }
        action b { assign n := 2; }
        action s; then a; then b;
    }
    exhibit state e { entry; then I; state I; accept Kick do action : W then I; }
    assert constraint { n != 1 } // expect: violated
}
