action def Sense { out level : Integer; }
state def M {
    attribute n : Integer := 0;
    attribute k : Integer := 0;
    //@fsm:ltl G (n == 0) // expect: violated
    //@fsm:ltl G (k == 0) // expect: violated
    entry; then A;
    state A { entry action sense : Sense; bind sense.level = n; accept Go then B; }
    state B { entry action again : Sense; flow again.level to k; }
}
