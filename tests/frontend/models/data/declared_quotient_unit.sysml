private import ISQ::*;
private import SI::*;
attribute <'L/min'> litrePerMin : VolumeFlowRateUnit;
part def Mixer {
    attribute flowRate : VolumeFlowRateValue = 60 ['L/min'];
    exhibit state m { entry; then On; state On; accept Go then On; }
    assert constraint Converts { flowRate == 1 [L/s] } // expect: proved
}
