attribute def Percent :> Integer { assert constraint { that <= 100 } } // expect: unknown
calc def Next { in k : Percent; k + 1 }
part unit {
    in attribute t : Integer;
    exhibit state modes { entry; then A; state A; accept Go if Next(t) > 0 then A; }
}
