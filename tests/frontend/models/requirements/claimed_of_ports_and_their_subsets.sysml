// `spare` is one of `w`.
port def D { attribute n : Integer default 0; }
part def Car {
    port w : D[2];
    port spare :> w { :>> n = 5; }
    exhibit state m { entry; then A; state A; accept Go then A; }
}
requirement r { subject s : D; require constraint { s.n < 2 } } // expect: violated
part c1 : Car;
satisfy r by c1.w;
// expect: requirement r failed
