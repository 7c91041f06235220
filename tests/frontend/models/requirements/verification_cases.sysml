package P {
    part def Door { exhibit state modes { entry; then Shut; state Shut; accept Push then Open; state Open; } }
    requirement def <R1> Stays { subject d : Door; require constraint { isStateActive(d.modes.Shut) } } // expect: Kept violated
    verification def Opens {
        subject d : Door;
        objective { require constraint { eventually(isStateActive(d.modes.Open)) } } // expect: Opens proved
    }
    verification def Kept { subject d : Door; objective { verify requirement : Stays; } }
    // expect: requirement R1 failed
}
