part def P {
    //@fsm:ltl G (B -> F C) // expect: proved
    //@fsm:ltl G (C -> F D) // expect: proved
    //@fsm:ltl G (D -> F E) // expect: proved
    port p;
    attribute n : Integer := 0;
    exhibit state m {
        entry; then A;
        state A;
        accept Go do send One() to self then B;
        state B;
        accept One do action { assign this.n := 1; send Two() to this; } then C;
        state C;
        accept Two then D;
        state D { entry send Three() to self; }
        accept Three if self.n == 1 then E;
        state E;
    }
}
