part p {
    attribute n : Integer := 0;
    part a { perform action x { accept Go; } }
    part b { perform action y { assign n := 5; } }
    first a.x then b.y; // expect: W_UNREAD
    //@fsm:ltl F (n == 5) // expect: unknown
}
