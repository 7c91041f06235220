constraint def Band { in x : Integer; assert constraint { x >= 0 } assert not constraint { x > 1 } }
requirement def Small { subject s : Counter; require constraint { s.n < 2 } }
part def Limited { attribute k : Integer = 0; assert constraint ok { k == 1 } } // expect: violated
part def Checked { assert constraint ok { true } } // expect: proved
part def Counter :> Checked, Limited {
    attribute n : Integer := 0;
    exhibit state modes { entry; then On; state On; accept Pulse do assign n := 2 then On; }
    assert constraint wide : Band { in x = n % 2; } // expect: proved
    assert constraint narrow : Band { in x = n; } // expect: violated
    requirement small : Small { subject s = this; }
    assert small; // expect: violated
    assert constraint foreign { language "OCL" /* self.n < 2 */ } // expect: unknown
    timeslice trial { assert constraint { n < 2 } } // expect: unknown
}
