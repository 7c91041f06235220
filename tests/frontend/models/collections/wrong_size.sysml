part p {
    attribute w : Integer[3] := (1, 2); // expect: E_TYPE
    exhibit state m { entry; then R; state R; accept Go if w#(1) > 0 then R; }
}
