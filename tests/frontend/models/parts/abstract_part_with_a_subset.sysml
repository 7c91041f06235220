part def Engine { attribute power : Integer default 0; }
part car {
    abstract part engine : Engine; // expect: W_UNREAD
    part big :> engine { :>> power = 5; }
    exhibit state modes { entry; then A; state A; accept Go then A; }
    assert constraint { engine.power == 0 } // expect: unknown
}
