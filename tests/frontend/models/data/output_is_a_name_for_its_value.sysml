part def P {
    attribute n : Integer := 0;
    out attribute shown : Integer = n { assert constraint Shown { shown < 1 } } // expect: Shown violated
    out attribute twice : Integer = 2 * n { assert constraint Twice { twice <= 2 } } // expect: Twice proved
    exhibit state m { entry; then A; state A; accept Go do assign n := 1 then A; }
}
