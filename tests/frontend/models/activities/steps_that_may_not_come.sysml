part never {
    attribute n : Integer := 0;
    perform action a { abstract action w { assign n := 5; } } // expect: W_UNREAD
    //@fsm:ltl F (n == 5) // expect: unknown
}
part late {
    attribute n : Integer := 0;
    perform action a { assign n := 1; then event occurrence e; then assign n := 2; } // expect: W_UNREAD
    //@fsm:ltl F[<=1 s] (n == 2) // expect: unknown
}
part afterwards {
    attribute n : Integer := 0;
    first start; then event occurrence e; then action a { assign n := 2; } // expect: W_UNREAD
    //@fsm:ltl F[<=1 s] (n == 2) // expect: unknown
}
