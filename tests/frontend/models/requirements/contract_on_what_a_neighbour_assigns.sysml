package P {
    part def V { out attribute y : Integer; }
    requirement def R { subject u : V; require constraint { u.y <= 3 } } // expect: violated
    part s {
        part k {
            out attribute c : Integer := 0;
            exhibit state m { entry; then A; state A; accept Go do assign c := 7 then A; }
        }
        part v : V;
        bind v.y = k.c;
        //@fsm:contract
        satisfy requirement r : R by v;
        assert constraint top { k.c <= 3 } // expect: violated
    }
}
