attribute def Size { attribute x : Natural; } // expect: violated
part unit {
    in attribute t : Integer;
    exhibit state modes { entry; then A; state A; accept Go do action show { in p : Size = new Size(t); } then A; }
}
