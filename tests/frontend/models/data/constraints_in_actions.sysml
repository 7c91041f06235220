part def Pump {
    attribute n : Integer := 0;
    exhibit state modes {
        entry; then A;
        state A;
        accept Go do action { assign n := 5; assert constraint After { n < 3 } } then A; // expect: After unknown
    }
    exhibit state bare { assert constraint Bare { n < 3 } } // expect: Bare unknown
}
