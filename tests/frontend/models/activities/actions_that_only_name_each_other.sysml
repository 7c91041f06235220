part p {
    attribute n : Integer := 0;
    action a { assign n := 5; then accept Go; then perform b; } // expect: E_LIMIT
    action b { accept Go; then perform a; }
    exhibit state m { entry; then A; state A; accept Tick then A; }
}
