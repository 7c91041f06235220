private import ScalarValues::*; private import SequenceFunctions::*; private import NumericalFunctions::*;
private import ControlFunctions::*;
part p {
    attribute w : Integer[3] ordered nonunique := (1, 2, 3);
    attribute limits = (2, 4, 6);
    exhibit state m { entry; then R; state R; transition first R accept Turn do assign w := (w#(3), w#(1), w#(2)) then R; }
    assert constraint { sum(w) == 6 and product(w) == 6 and size(w) == 3 and notEmpty(w) } // expect: proved
    assert constraint { includes(w, 2) and excludes(w, 4) and w->exists { in v; v == 3 } } // expect: proved
    assert constraint { size(w->select { in v; v > 1 }) == 2 and sum(w.?{ in v; v < 3 }) == 3 } // expect: proved
    assert constraint { sum(w->collect { in v; v * 2 }) == sum(limits) } // expect: proved
    assert constraint { w->reduce max == 3 and w->minimize { in v; v } == 1 } // expect: proved
    assert constraint { head(w) != last(w) and size(tail(w)) == 2 } // expect: proved
    assert constraint { w == (1, 2, 3) } // expect: violated
    assert constraint { w#(1) <= limits#(1) } // expect: violated
    assert constraint { (1..3)->forAll { in i : Integer; w#(i) >= 1 } } // expect: proved
    //@fsm:ltl G (w[1] != w[2]) // expect: proved
}
