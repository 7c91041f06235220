item def Cmd {
    attribute a : Integer;
    attribute b : Integer;
    assert constraint { a < 5 and b > 0 } // expect: violated
}
item def Span {
    attribute a : Integer;
    attribute b : Integer;
    assert constraint { a < b and b < 5 } // expect: unknown
}
part unit {
    port tx;
    exhibit state modes {
        entry; then A;
        state A;
        accept Go do send new Cmd(a = 9) via tx then A;
        accept Stop do send new Span(a = 9) via tx then A;
    }
}
