attribute limit : Integer = 9;
assert constraint { limit < 3 } // expect: violated
part unit {
    in attribute t : Integer;
    exhibit state modes { entry; then A; state A; accept Go if t < limit then A; }
}
