part def Counter { attribute n : Integer := 0; assert constraint Small { n < 2 } } // expect: Small violated
state def M {
    part counter : Counter;
    //@fsm:ltl G (counter.n <= 2) // expect: proved
    entry; then A;
    state A;
    accept Go do assign counter.n := 2 then A;
}
