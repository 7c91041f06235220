state def Reacting { in action react; entry; then On; state On { entry react; } }
part handed {
    attribute n : Integer := 0;
    action bump { assign n := 5; }
    exhibit state modes : Reacting { in action react = bump; }
    assert constraint { n == 5 } // expect: proved
}
action def Set { in v : Integer; inout target : Integer; assign target := v; }
state def WithArguments {
    attribute n : Integer := 0;
    entry; then On; state On { entry action set = Set(3, n); } // expect: W_UNREAD
}
state def OfALibraryType {
    entry; then On; state On { entry action : SendAction { in payload = 1; } } // expect: W_UNREAD
}
