private import ControlFunctions::*; private import NumericalFunctions::*;
port def Bus { out attribute v : Natural[2]; }
part s {
    in attribute raw : Real[3] { assert constraint { self >= 0.0 and self <= 1.0 } }
    part a { port o : Bus { :>> v := (0, 0); } exhibit state m { entry; then R; state R; accept Go do assign o.v := (1, 2) then R; } }
    part b { port i : ~Bus; exhibit state m { entry; then R; state R; accept when sum(i.v) == 3 then S; state S; } }
    connect a.o to b.i;
    assert constraint { sum(raw) <= 3.0 } // expect: proved
    assert constraint { raw#(1) == raw#(2) } // expect: violated
    assert constraint { b.i.v#(2) == 2 * b.i.v#(1) } // expect: proved
    //@fsm:ltl G !S // expect: violated
}
