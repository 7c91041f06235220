item def Alarm;
item def Fire :> Alrm; // expect: E_UNKNOWN_NAME
part def Checked { assert constraint { false } }
part def Bell :> Chekced { exhibit state modes { entry; then On; state On; } } // expect: E_UNKNOWN_NAME
part def Siren :> SpatialItem {
    attribute n : Integer = 1;
    exhibit state modes { entry; then Quiet; state Quiet; accept Fire then Quiet; }
}
requirement safety { subject s : Siren; require constraint { s.n == 2 } }
verification def Sounds { subject s : Siren; objective { verify safty; } } // expect: E_UNKNOWN_NAME
verification sounds : Sonuds; // expect: E_UNKNOWN_NAME
package Elsewhere {
    private import Lost::*;
    part horn { exhibit state modes { entry; then Quiet; state Quiet; } }
    requirement all_ { requirement loud : Loudness; } // expect: unknown
    satisfy all_ by horn;
}
