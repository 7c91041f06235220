state def Repeated {
    attribute n : Integer := 0;
    entry action { action count[3] { assign n := n + 1; } } // expect: W_UNREAD
    then On; state On;
}
state def Varied {
    attribute n : Integer := 0;
    entry action { variation action set { variant action one { assign n := 1; } } }
    then On; state On;
}
state def ThroughTheLibrary {
    entry; then On;
    state On { action :>> entryAction; } // expect: W_UNREAD
    transition first On accept Go then On { :>> guard = false; } // expect: W_UNREAD
}
