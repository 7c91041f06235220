state def Outputs {
    attribute n : Integer := 0;
    out attribute idle : Integer := 0 { assert constraint { idle >= 0 } } // expect: unknown
    out attribute follows : Integer = n + 1 { assert constraint { follows >= 1 } } // expect: proved
    entry; then a; state a; accept Go do assign n := 1 then a;
}

state def Declaration {
    attribute n : Integer := 0;
    entry; then a; state a; accept Go do assign n := 1 then a;
    assert constraint { n = 0; } // expect: E_TYPE
}

enum def Basic { off; on; }
enum def Extended :> Basic { standby; } // expect: W_UNREAD
state def Inherited {
    in mode : Extended;
    entry; then a; state a; accept Go if mode != Extended::standby then a;
}
