part def Meter { attribute n : Integer := 0; }
state def Counting {
    in ref meter : Meter; // expect: W_UNREAD
    entry; then On; state On; accept Pulse do assign meter.n := 1 then On;
}
part unbound : Meter {
    exhibit state counting : Counting;
    assert constraint { n == 0 }
}
part def Gauge { // expect: W_UNREAD
    attribute level : Integer = 0;
    exhibit state modes { entry; then On; state On; accept Fill do assign level := 5 then On; }
}
part gauge : Gauge;
assert constraint { Gauge::level < 2 }
