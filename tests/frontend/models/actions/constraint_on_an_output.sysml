action def Sense { out level : Integer { assert constraint Low { level < 3 } } } // expect: Low unknown
state def M {
    attribute n : Integer := 0;
    //@fsm:ltl G (n < 3) // expect: violated
    entry; then A;
    state A { entry action : Sense { out level = n; } }
}
