part loop1 {
    part plant { in attribute command : Integer; out attribute position : Integer default command; }
    exhibit state modes { entry; then A; state A; accept Go then A; }
    //@fsm:ltl G plant.position == plant.command // expect: violated
}
