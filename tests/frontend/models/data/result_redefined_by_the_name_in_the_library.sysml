part def Base { calc limit { return : Integer default 1; } }
part unit : Base {
    calc :>> limit { return :>> result = 5; }
    exhibit state modes { entry; then A; state A; accept Go then A; }
    assert constraint { limit() == 1 } // expect: violated
    assert constraint { limit() == 5 } // expect: proved
}
