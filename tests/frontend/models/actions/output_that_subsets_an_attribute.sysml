part unit {
    attribute k : Integer := 0;
    exhibit state modes { entry; then A; state A; accept Go do action poll { out u :> k; } then A; }
    assert constraint { k == 0 } // expect: violated
}
