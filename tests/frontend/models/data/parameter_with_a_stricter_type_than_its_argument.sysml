attribute def Point { attribute x : Integer; }
attribute def Near :> Point { assert constraint { x < 2 } } // expect: unknown
calc def Next { in p : Near; p.x + 1 }
part unit {
    in attribute t : Point;
    exhibit state modes { entry; then A; state A; accept Go if Next(t) > 0 then A; }
}
