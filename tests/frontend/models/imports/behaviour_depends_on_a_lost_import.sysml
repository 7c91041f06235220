package Lost {
    private import Signals::*;
    state def Lamp {
        entry; then Off;
        state Off;
        accept Go then On; // expect: W_UNREAD
        state On { entry Shine; } // expect: W_UNREAD
    }
}
