state def Oven {
    attribute soak : ISQ::DurationValue = 2 [min];
    attribute speed : ISQ::SpeedValue = 36 [km/h];
    assert constraint { speed * soak == 1.2 [km] } // expect: proved
    //@fsm:ltl G (Hot -> F[<=120 s] Cool) // expect: proved
    //@fsm:ltl G (Hot -> F[<=119 s] Cool) // expect: violated
    entry; then Hot;
    state Hot { assert constraint { DurationOf(that) <= 1 [min] } } // expect: violated
    accept after soak then Cool;
    state Cool;
}
