enum def Colour { red; green; }
action def Compute {
    in level : Real;
    out colour : Colour = level / 2; // expect: W_NO_EFFECT
}
part def Lamp {
    action setColour { in colour : Colour; }
    exhibit state m {
        entry; then Off;
        state Off { entry action : Compute; }
        accept Go then On;
        state On { entry assign setColour := Colour::red; } // expect: W_NO_EFFECT
        accept Go then Off;
    }
    //@fsm:ctl AG EF On // expect: proved
}
