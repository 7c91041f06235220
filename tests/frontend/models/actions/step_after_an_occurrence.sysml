// `b` follows `e`, which nothing orders with `a`.
part p {
    attribute n : Integer := 0;
    action def W {
        action a { assign n := 1; }
        event occurrence e;
        then action b { assign n := 2; }
    }
    exhibit state e { entry; then I; state I; accept Kick do action : W then I; }
    assert constraint { n != 1 } // expect: violated
}
