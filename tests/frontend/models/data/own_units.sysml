attribute <ns> nightShift : DurationUnit {
    :>> unitConversion : ConversionByConvention { :>> referenceUnit = h; :>> conversionFactor = 8; }
}
attribute <cyc> cycle : DurationUnit {
    :>> unitConversion : ConversionByPrefix { :>> prefix = milli; :>> referenceUnit = s; }
}
attribute pace : SpeedUnit = m / cyc;
state def Roster {
    attribute m : Real = 3; // not a unit, so `[m]` is still the metre
    entry; then Night; state Night; accept after 1 [ns] then Day; state Day;
    //@fsm:ltl F[<=7 h] Day // expect: violated
    //@fsm:ltl F[<=8 h] Day // expect: proved
    assert constraint { 20 [cyc] == 20 [ms] and 1 [pace] == 1000 [m/s] } // expect: proved
    assert constraint { 1 [kW] * 1 [h] == 1 ['kW⋅h'] and 1 ['m⋅s⁻²'] == 1 ['m/s²'] } // expect: proved
    assert constraint { 1 ['km²'] == 1000000 [m*m] } // expect: proved
}
