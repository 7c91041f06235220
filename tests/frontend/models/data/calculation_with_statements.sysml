calc def Clamp {
    in x : Integer; attribute r : Integer := x;
    if x > 3 { assign r := 3; } else if x < 0 { assign r := 0; }
    r
}
calc def Triangle {
    in n : Integer; return t : Integer := 0;
    for i in 1..4 { if i <= n { assign t := t + i; } }
}
calc def Unordered { attribute r : Integer := 0; assign r := 1; assign r := 2; r }
part p {
    in attribute v : Integer; attribute n : Integer := 0;
    exhibit state m { entry; then R; state R; accept Go do assign n := Clamp(v) then R; }
    assert constraint { n >= 0 and n <= 3 and Triangle(n) <= 6 } // expect: proved
    assert constraint { Triangle(n) <= 5 } // expect: violated
    assert constraint { Unordered() == 2 } // expect: violated
}
