part def Piece { attribute mass : Integer := 0; }
part line {
    part press { out part made : Piece { :>> mass := 5; } }
    part oven { part held : Piece; exhibit state modes { entry; then A; state A; accept Go then A; } }
    flow press.made to oven.held; // expect: W_UNREAD
    assert constraint { oven.held.mass == 0 } // expect: unknown
}
