action def Produce { out y : Integer; assign y := 3; }
action def Consume { in x : Integer; inout kept : Integer; assign kept := x; }
state def Pipeline {
    attribute n : Integer := 0;
    entry action { action p : Produce; then action c : Consume { in x = p.y; inout kept = n; } }
    then On; state On;
    assert constraint { n == 3 } // expect: proved
}
state def Snapshot {
    attribute n : Integer := 0;
    attribute r : Integer := 0;
    entry action {
        action next { in x : Integer = n; out y : Integer = x + 1; }
        then assign n := 5;
        then assign r := next.y;
    }
    then On; state On;
    assert constraint { r == 1 } // expect: proved
}
action def Sample { out high : Boolean; }
state def SampledTwice {
    attribute now : Boolean := false;
    attribute before : Boolean := false;
    entry action {
        for i in 1..2 { action s : Sample; then assign before := now; then assign now := s.high; }
    }
    then On; state On;
    assert constraint { now == before } // expect: violated
}
