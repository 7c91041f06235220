part unit {
    in attribute t : Integer;
    part limiters[*] { in attribute u : Integer { assert constraint { u == t and u < 3 } } }
    exhibit state modes { entry; then A; state A; accept Go then A; }
    //@fsm:ltl G t < 3 // expect: proved, violated
}
