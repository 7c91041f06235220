part p {
    attribute n : Integer := 0;
    in attribute x : Integer;
    perform action a { first start; then decide d; if x > 0 then b; if x < 0 then b; action b assign n := 5; }
    //@fsm:ltl F (n == 5) // expect: violated
}
