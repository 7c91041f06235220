private import NumericalFunctions::*; private import SequenceFunctions::*;
calc def Mean { in xs : Real[*]; sum(xs) / size(xs) }
calc def Swapped { in xs : Real[2]; return : Real[2] = (xs#(2), xs#(1)); }
calc def Score { in xs : Real[*]; return : Real; }
action def Total { in xs : Real[*]; out t : Real; assign t := 0.0; then for x in xs { assign t := t + x; } }
part p {
    attribute w : Real[2] := (1.0, 3.0); attribute t : Real := 4.0;
    exhibit state m {
        entry; then R; state R;
        transition first R accept Swap do assign w := Swapped(w) then R;
        transition first R accept Add do action : Total { in xs = w; out t = p::t; } then R;
    }
    assert constraint { Mean(w) == 2.0 and t == 4.0 } // expect: proved
    assert constraint { w#(1) == 1.0 } // expect: violated
    assert constraint { Score(w) == Score((5.0, 6.0)) } // expect: violated
}
