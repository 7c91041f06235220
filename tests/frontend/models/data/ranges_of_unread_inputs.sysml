// An input that nothing reads still has its range, and that can narrow the others.
state def Chain {
    in attribute limit : Integer;
    in attribute demand : Integer { assert constraint { demand <= limit } }
    in attribute least : Integer { assert constraint { least >= 3 and least <= demand } }
    entry; then a;
    state a;
    assert constraint { limit >= 3 } // expect: proved
    assert constraint { limit >= 4 } // expect: violated
}

state def AboutAnother {
    in attribute low : Integer;
    in attribute other : Integer { assert constraint { low >= 0 } }
    entry; then a;
    state a;
    assert constraint { low >= 0 } // expect: proved
}

attribute def Band { attribute low : Real; attribute high : Real { assert constraint { low <= high and high <= 9 } } }
part def Fields {
    in attribute band : Band;
    ref part tank { attribute size : Real; attribute level : Real { assert constraint { 0 <= level and level <= size } } }
    state m { entry; then a; state a; }
    assert constraint { band.low <= 9 } // expect: proved
    assert constraint { tank.size >= 0 } // expect: proved
}

state def Empty { // expect: E_NO_FAIR_RUN
    in attribute t : Integer { assert constraint { t > 5 } assert constraint { t < 6 } }
    entry; then a;
    state a;
    //@fsm:ltl G a // expect: unknown
}

state def Unreadable {
    in attribute area : Real;
    in attribute side : Real { assert constraint { side == sqrt(area) } } // expect: W_UNREAD
    entry; then a;
    state a;
    assert constraint { area >= 0 } // expect: unknown
}

state def OfNoConcern {
    attribute n : Integer := 0;
    in attribute side : Real { assert constraint { sqrt(side) < 2 } }
    in attribute above : Integer { assert constraint { above > n } }
    entry; then a;
    state a;
    transition first a accept Go do assign n := 1 then a;
    assert constraint { n <= 1 } // expect: proved
}
