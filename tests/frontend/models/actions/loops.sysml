state def Sum {
    attribute total : Integer := 0;
    attribute i : Integer := 0;
    //@fsm:ltl G (Counted -> total == 6) // expect: proved
    //@fsm:ltl G (Looped -> i == 3) // expect: proved
    entry; then Start;
    state Start;
    accept Count do action { for k in 1..3 { assign total := total + k; } } then Counted;
    accept Loop do action { while i < 3 { assign i := i + 1; } } then Looped;
    state Counted; state Looped;
}
