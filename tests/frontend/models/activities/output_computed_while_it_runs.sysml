part p {
    attribute n : Integer := 0; attribute k : Integer := 0;
    perform action a {
        out attribute v : Integer = k + 5; // expect: W_UNREAD
        loop { accept Go; then assign k := 0; }
    }
    flow a.v to n;
    //@fsm:ltl G (n != 5) // expect: unknown
}
