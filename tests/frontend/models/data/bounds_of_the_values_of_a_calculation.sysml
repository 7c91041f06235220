calc def Before {
    in k : Integer;
    return : Natural = k - 1; // expect: unknown
}
part unit {
    in attribute t : Integer;
    exhibit state modes { entry; then A; state A; accept Go if Before(t) > 0 then A; }
}
