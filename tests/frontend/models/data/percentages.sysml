part def Fractions {
    attribute charge : Real = 80 ['%'];
    attribute shown : Real ['%'] = 80;
    attribute rated : PowerValue = 200 [W];
    in attribute load : Real { assert constraint { load >= 0 and load <= 10 } }
    state m { entry; then a; state a; }
    assert constraint { charge > 50 ['%'] and charge > 0 and charge / 2 == 40 [percent] } // expect: proved
    assert constraint { shown == charge and shown > 50 and shown < 90 ['%'] } // expect: proved
    assert constraint { rated * charge == 160 [W] and rated / charge == 250 [W] } // expect: proved
    assert constraint { load * charge <= 8 and charge / 1 ['%'] == 80 } // expect: proved
}

part def Bare {
    attribute charge : Real := 80 ['%'];
    state m {
        entry; then a; state a;
        transition first a accept Go if charge > 50 then a; // expect: E_TYPE
    }
}

part def BareFirst {
    in attribute charge : Real;
    state m {
        entry; then a; state a;
        transition first a accept Full if charge > 95 then a;
        transition first a accept Low if charge < 20 ['%'] then a; // expect: E_TYPE
    }
}
