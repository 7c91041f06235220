package P {
    part def Pump {
        attribute n : Integer := 0;
        exhibit state m { entry; then A; state A; accept E do assign n := 3 then A; }
    }
    requirement def R {
        subject p : Pump;
        doc /* the pump shall always satisfy n <= 3 */
        //@fsm:shall // expect: proved
    }
    part s {
        part pump : Pump;
        requirement r : R { doc /* the pump shall always satisfy n <= 1 */ } // expect: violated
        satisfy r by pump; // expect: requirement r failed
    }
}
