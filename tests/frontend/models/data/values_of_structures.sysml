attribute def Point { attribute x : Integer default 0; }
attribute def Corner :> Point { :>> x = 4; }
attribute def Weighted :> Point { attribute weight : Integer; }
calc def Shifted { in k : Integer; return : Point = Point(k + 1); }
enum def Gear { attribute ratio : Integer default 0; enum low { :>> ratio = 1; } }
state def Plotter {
    attribute pen : Point := Point(1);
    attribute home : Point := pen;
    attribute shadow : Point = pen;
    attribute corner : Point = new Corner();
    attribute heavy : Point = new Weighted(9, 3);
    attribute computed : Point = Shifted(1);
    attribute gear : Gear := Gear::low;
    entry; then On; state On; accept Move do assign pen.x := 5 then On;
    assert constraint { home.x == 1 } // expect: proved
    assert constraint { shadow.x == pen.x } // expect: proved
    assert constraint { corner.x == 4 and heavy.x == 3 } // expect: proved
    assert constraint { computed.x == 1 } // expect: unknown
    assert constraint { gear.ratio == 0 } // expect: unknown
}
