part s {
    //@fsm:frame Cycle
    in attribute raw : Boolean; attribute x : Boolean := false; attribute y : Boolean := false; attribute z : Boolean := false;
    part sense { exhibit state m { entry; then R; state R; accept Cycle do assign x := raw then R; } }
    part act { exhibit state m { entry; then Off; state Off; accept Cycle if x then On; state On; accept Cycle if not x then Off; } }
    part log { exhibit state m { entry; then R; state R; accept Cycle do assign y := raw then R; } }
    //@fsm:ltl G (On <-> x) // expect: proved
    //@fsm:ltl G (x == y) // expect: proved
    //@fsm:ltl G !On // expect: violated
}
