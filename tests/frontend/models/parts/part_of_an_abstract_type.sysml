abstract part def Engine { attribute power : Integer default 0; }
part def Big :> Engine { :>> power = 5; }
part car {
    part engine : Engine; // expect: W_UNREAD
    exhibit state modes { entry; then A; state A; accept Go then A; }
    assert constraint { engine.power == 0 } // expect: unknown
}
