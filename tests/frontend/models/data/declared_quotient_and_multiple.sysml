private import ISQ::*;
private import SI::*;
attribute <'L/min'> litrePerMin : VolumeFlowRateUnit;
attribute cask : VolumeUnit = 2.5 * L;
part def Mixer {
    attribute held : VolumeValue = 2 [cask];
    assert constraint Scales { held == 5 [L] } // expect: proved
    attribute flowRate : VolumeFlowRateValue = 60 ['L/min'];
    exhibit state m { entry; then On; state On; accept Go then On; }
    assert constraint Converts { flowRate == 1 [L/s] } // expect: proved
}
