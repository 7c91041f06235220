part p {
    attribute n : Integer := 0;
    action log {
        in attribute v : Integer = n { assert constraint { v < 5 } } // expect: unknown
        in attribute count : Natural = n - 1; // expect: unknown
        in attribute free : Natural { assert constraint { free < 5 } }
    }
    exhibit state m { entry; then A; state A; accept Go do assign n := 5 then A; }
}
