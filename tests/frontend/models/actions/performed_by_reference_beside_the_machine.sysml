action def Sense { out level : Integer; }
part def P {
    attribute n : Integer := 0;
    perform action sense : Sense;
    bind sense.level = n;
    //@fsm:ltl G (n == 0) // expect: violated
    exhibit state m { entry; then A; state A; }
}
