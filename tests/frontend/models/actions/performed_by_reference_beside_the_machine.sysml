action def Sense { out level : Integer; }
part def P {
    attribute n : Integer := 0;
    perform action sense : Sense; // expect: W_UNREAD
    bind sense.level = n;
    //@fsm:ltl G (n == 0)
    exhibit state m { entry; then A; state A; }
}
