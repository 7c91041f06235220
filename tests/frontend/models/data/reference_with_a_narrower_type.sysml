// As `b`, the part has a Natural.
part def A1 { attribute v : Integer := 0; }
part def B1 :> A1 { attribute :>> v : Natural; } // expect: W_UNREAD
part p {
    part a : A1;
    ref part b : B1 = a;
    exhibit state e { entry; then I; state I; accept Kick do assign a.v := -1 then I; }
}
