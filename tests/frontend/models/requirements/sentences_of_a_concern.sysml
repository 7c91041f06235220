package P {
    part def Pump {
        attribute n : Integer := 0;
        exhibit state m { entry; then A; state A; accept E do assign n := 1 then A; }
    }
    concern quiet {
        //@fsm:shall the pump shall always satisfy n <= 0 // expect: violated
    }
    requirement r { subject p : Pump; frame quiet; }
    part pump : Pump;
    satisfy r by pump;
}
