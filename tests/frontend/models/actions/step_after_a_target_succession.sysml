// `b` follows `s`, and not `a`.
part p {
    attribute n : Integer := 0;
    action def W {
        action a { assign n := 1; }
        action s; then a;
        then action b { assign n := 2; }
    }
    exhibit state e { entry; then I; state I; accept Kick do action : W then I; }
    assert constraint { n != 1 } // expect: violated
}
