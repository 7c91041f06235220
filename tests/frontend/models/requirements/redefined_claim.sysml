package P {
    requirement def R {
        subject c : C;
        attribute most : Integer default 10;
        require constraint { c.n <= most } // expect: proved, violated
    }
    part def C { attribute n : Integer = 5; satisfy requirement r : R; }
    part a : C;
    part b : C { requirement :>> r { attribute :>> most = 3; } } // expect: systems a b
}
