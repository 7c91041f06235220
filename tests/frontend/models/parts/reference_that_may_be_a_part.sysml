part def Meter { attribute n : Integer := 0; }
state def Counting {
    in ref meter : Meter; // expect: W_UNREAD
    entry; then On; state On; accept Pulse do assign meter.n := 1 then On;
}
part unbound : Meter {
    exhibit state counting : Counting;
    assert constraint { n == 0 } // expect: unknown
}
part def Gauge {
    attribute level : Integer = 0;
    exhibit state modes { entry; then On; state On; accept Fill do assign level := 5 then On; }
}
part gauge : Gauge; // expect: W_UNREAD
assert constraint { Gauge::level < 2 } // expect: unknown
