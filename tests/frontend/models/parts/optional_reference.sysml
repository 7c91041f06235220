// `s` may be empty.
part def S { attribute v : Integer default 0; }
part p {
    part s0 : S;
    ref part s : S[0..1] :> s0; // expect: W_UNREAD
    exhibit state e { entry; then I; state I; accept Kick do assign s.v := 1 then I; }
    //@fsm:ltl G (Kick -> X s0.v == 1) // expect: unknown
}
