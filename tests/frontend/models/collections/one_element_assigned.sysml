part p {
    attribute w : Boolean[3] := (false, false, false); attribute i : Integer := 1;
    exhibit state m {
        entry; then R; state R;
        transition first R accept Mark do assign w#(i) := true then R; // expect: w.position violated
        transition first R accept Next if i < 4 do assign i := i + 2 then R;
    }
    assert constraint { not w#(2) } // expect: proved
    assert constraint { not w#(3) } // expect: violated
}
