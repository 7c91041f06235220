part p {
    attribute w : Integer[2] := (0, 0);
    action read { out attribute o : Integer = w#(2); } // expect: W_UNREAD
    exhibit state m { entry; then A; state A; accept Go do read then A; }
    //@fsm:ltl G (w[2] == 0) // expect: unknown
}
part q {
    attribute w : Integer[2] := (0, 0);
    ref attribute second : Integer = w#(2); // expect: W_UNREAD
    exhibit state m { entry; then A; state A; accept Go do assign second := 5 then A; }
    //@fsm:ltl G (w[2] == 0) // expect: unknown
}
