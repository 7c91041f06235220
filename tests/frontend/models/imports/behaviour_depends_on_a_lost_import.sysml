package Lost {
    private import Signals::*;
    state def Lamp {
        entry; then Off;
        state Off;
        accept Go then On; // expect: E_UNKNOWN_NAME
        state On { entry Shine; } // expect: E_UNKNOWN_NAME
    }
}
