private import ControlFunctions::*; private import NumericalFunctions::*; private import SequenceFunctions::*;
part def Wheel { in attribute slips : Boolean; attribute mass : Real = 10.0; }
part car {
    part wheels : Wheel[3];
    exhibit state m { entry; then R; state R; accept when wheels->forAll { in w : Wheel; w.slips } then S; state S; }
    assert constraint { sum(wheels.mass) == 30.0 and size(wheels) == 3 } // expect: proved
    assert constraint { wheels->forAll { in w : Wheel; w.slips } or wheels->forAll { in w : Wheel; not w.slips } } // expect: violated
}
