part line {
    //@fsm:sync Hand between a, b
    //@fsm:external Poke
    //@fsm:ltl G (A1 <-> B1) // expect: proved
    //@fsm:ltl G (C1 -> A1) // expect: violated
    //@fsm:ltl G (Poked -> A1) // expect: violated
    part a { exhibit state m { entry; then A0; state A0; accept Hand do send Poke() to c then A1; state A1; } }
    part b { exhibit state m { entry; then B0; state B0; accept Hand then B1; state B1; } }
    part c { exhibit state m { entry; then C0; state C0; accept Hand then C1; accept Poke then Poked; state C1; state Poked; } }
}
