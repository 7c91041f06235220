part def Counter {
    attribute n : Integer default 0;
    exhibit state modes { entry; then On; state On; accept Pulse do assign n := 2 then On; }
}
concern def Overflow { subject c : Counter; require constraint { c.n < 2 } } // expect: violated
requirement bounded {
    subject c : Counter;
    require constraint { c.n < 9 } // expect: proved
    frame concern : Overflow;
}
requirement watched {
    subject c : Counter;
    actor other : Counter;
    require constraint { other.n < 2 } // expect: unknown
}
part counter : Counter;
satisfy bounded by counter; // expect: requirement bounded failed
satisfy watched by counter;
