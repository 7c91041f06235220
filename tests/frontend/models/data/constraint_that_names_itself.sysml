part def P { attribute n : Integer := 0; exhibit state m { entry; then A; state A; } }
requirement def D { subject p : P; require constraint { D == 0 } } // expect: E_TYPE
part x : P;
satisfy requirement : D by x;
