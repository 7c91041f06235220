// No system checks the claim about `g`.
part def D {
    attribute n : Integer default 0;
    exhibit state m { entry; then A; state A; accept Go then A; }
}
part a : D;
ref part g : D { :>> n = 7; }
satisfy r by a;
satisfy r by g; // expect: W_UNREAD
requirement r { subject s : D; require constraint { s.n < 2 } } // expect: proved
// expect: requirement r inconclusive
