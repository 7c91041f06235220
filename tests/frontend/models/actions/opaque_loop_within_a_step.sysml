part polls {
    in attribute ready : Boolean;
    exhibit state m {
        entry; then A;
        state A; accept Go then B;
        state B { entry action { while not ready { action poll; } } } // expect: W_UNREAD
        then C;
        state C;
    }
    //@fsm:ltl G (B -> F C) // expect: unknown
    //@fsm:ltl G A // expect: violated
}
part counts {
    exhibit state m {
        entry; then A;
        state A; accept Go then B;
        state B { entry action { for i in 1..3 { action beep; } } }
        then C;
        state C;
    }
    //@fsm:ltl G (B -> F C) // expect: proved
}
