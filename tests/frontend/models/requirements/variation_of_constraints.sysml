// Each variant is asserted in its own system.
part p {
    attribute n : Integer := 0;
    exhibit state k { entry; then A; state A; accept Go do assign n := 3 then A; }
    variation constraint c {
        variant constraint a { n < 9 }
        variant constraint b { n < 2 }
    }
    assert c; // expect: proved, violated
}
