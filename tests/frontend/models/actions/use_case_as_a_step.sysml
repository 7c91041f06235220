// A use case in an action runs with it.
part p {
    attribute n : Integer := 0;
    action def W { use case u { assign n := 1; } } // expect: W_UNREAD
    exhibit state e { entry; then I; state I; accept Kick do action : W then I; }
    assert constraint { n != 1 } // expect: unknown
}
