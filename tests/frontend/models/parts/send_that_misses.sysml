package Plant {
    item def Go; item def Stop; item def Log; item def Press;
    part plant {
        part panel {
            exhibit state s {
                entry; then Idle;
                state Idle;
                accept Press do send new Go() then Sent; // expect: W_NO_EFFECT
                state Sent;
                accept Press do send new Stop() to self then Logged; // expect: W_NO_EFFECT
                state Logged;
                accept Press do send new Log() then Idle;
            }
        }
        part motor {
            exhibit state m { entry; then Off; state Off; accept Go then On; state On; accept Stop then Off; }
        }
    }
}
