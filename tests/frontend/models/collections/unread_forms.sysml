part endless {
    in attribute xs : Integer[*];
    exhibit state m { entry; then R; state R; accept Go then R; }
    assert constraint { SequenceFunctions::size(xs) < 100 } // expect: unknown
}
attribute def Point { attribute x : Integer := 0; }
part ofStructures {
    attribute points : Point[2];
    exhibit state m { entry; then R; state R; accept Go then R; }
    assert constraint { points#(1).x == 0 } // expect: unknown
}
part missing {
    in attribute x : Integer[0..1];
    exhibit state m { entry; then R; state R; accept Go then R; }
    assert constraint { x != null } // expect: unknown
}
