part p {
    attribute w : Natural[2] := (1, 1); // expect: violated
    attribute unread : Natural[2] = (1, 0 - 1); // expect: violated
    exhibit state m { entry; then R; state R; accept Go if w#(2) >= 0 do assign w#(2) := w#(2) - 1 then R; }
}
