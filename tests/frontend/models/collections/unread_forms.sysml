attribute def Pair { attribute v : Integer[2] := (0, 0); attribute k : Integer := 0; }
part whole {
    attribute a : Pair; attribute b : Pair;
    exhibit state m { entry; then R; state R; accept Go do assign a := b then R; accept Set do assign b.v := (1, 1) then R; }
    assert constraint { a.v#(1) == 0 } // expect: unknown
}
part endless {
    in attribute xs : Integer[*];
    exhibit state m { entry; then R; state R; accept Go then R; }
    assert constraint { SequenceFunctions::size(xs) < 100 } // expect: unknown
}
