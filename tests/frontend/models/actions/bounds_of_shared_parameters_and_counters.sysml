action def Down { inout k : Natural; assign k := k - 1; }
action def Reset { out k : Natural; assign k := 3; }
part unit {
    attribute x : Integer := 0;
    attribute y : Integer := -1;
    attribute z : Integer := 0;
    exhibit state modes {
        entry; then A;
        state A;
        accept Less do action : Down { inout k = x; } then A; // expect: unknown
        accept Again do action : Reset { out k = y; } then A;
        accept Good do action { for i : Natural in 1..2 { assign z := i; } } then A;
        accept Bad do action { for i : Natural in (-1, 1) { assign z := i; } } then A; // expect: unknown
    }
}
