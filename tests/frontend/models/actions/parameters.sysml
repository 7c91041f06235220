action def Read { out value : Boolean; }
action def Stir { inout value : Boolean; }
action def Look { in value : Boolean; }
action def Next { in a : Integer; out b : Integer; assign b := a + 1; }
state def M {
    attribute x : Boolean := false;
    attribute y : Boolean := false;
    attribute z : Boolean := false;
    attribute n : Integer := 1;
    //@fsm:ltl G !x // expect: violated
    //@fsm:ltl G !y // expect: violated
    //@fsm:ltl G !z // expect: proved
    //@fsm:ltl G (B -> n == 2) // expect: proved
    entry; then A;
    state A;
    accept One do action : Read { out value = x; } then A;
    accept Two do action : Stir { inout value = y; } then A;
    accept Three do action : Look { in value = z; } then A;
    accept Four do action : Next { in a = n; out b = n; } then B;
    state B;
}
