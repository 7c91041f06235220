state def M {
    attribute n : Integer := 0;
    attribute gap : ISQ::LengthValue := 1 [m];
    entry; then A;
    state A;
    accept E1 then Bee; // expect: E_UNKNOWN_NAME
    accept E2 if n then A; // expect: E_TYPE
    accept E3 if m > 1 then A; // expect: E_UNKNOWN_NAME
    accept E4 do assign n := true then A; // expect: E_TYPE
    accept E5 if gap > 2 [s] then A; // expect: E_TYPE
    accept after 5 then A; // expect: E_TYPE
    accept E6 do send E1() to nobody then A; // expect: E_UNKNOWN_NAME
    fork split;
    require constraint { n < 3 }
}
