// Neither initial transition replaces the other.
state def S0 { state A; accept Go then A; state Bad; accept Back then A; }
state def S1 :> S0 { first start then A; }
state def S2 :> S0 { first start then Bad; }
part p {
    exhibit state m : S1, S2;
    //@fsm:ltl G !Bad // expect: violated
}
