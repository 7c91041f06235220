part p {
    in attribute raw : Boolean; attribute a : Boolean := false; attribute b : Boolean := false;
    attribute ended : Boolean := false;
    action def Copy { in x : Boolean; assign a := x; then accept after 1 [s]; then assign b := x; }
    perform action { action : Copy { in x = raw; } then assign ended := true; }
    //@fsm:ltl G (ended -> a == b) // expect: proved
    //@fsm:ltl G (ended -> a) // expect: violated
}
