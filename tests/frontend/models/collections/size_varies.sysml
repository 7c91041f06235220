private import SequenceFunctions::*; private import NumericalFunctions::*;
part p {
    attribute q : Integer[0..2] ordered nonunique := (); // expect: proved
    attribute u : Integer[0..2] := (); // expect: violated
    exhibit state m {
        entry; then R; state R;
        transition first R accept Push if size(q) < 2 do assign q := including(q, 5) then R;
        transition first R accept Pop if notEmpty(q) do assign q := tail(q) then R;
        transition first R accept Flood do assign u := (u, 1) then R;
    }
    assert constraint { sum(q) == 5 * size(q) } // expect: proved
    assert constraint { size(q) < 2 } // expect: violated
    assert constraint { isEmpty(q) or q#(1) == 5 } // expect: proved
    assert constraint { q#(2) == 5 } // expect: violated
}
