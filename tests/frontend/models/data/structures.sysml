attribute def Point { attribute x : Integer default 0; attribute y : Integer default 0; }
item def Move { attribute to_ : Point; assert constraint { to_.x == to_.y } }
state def M {
    attribute here : Point;
    attribute there : Point = new Point(1, 2);
    //@fsm:ltl G (Moved -> here.x == here.y) // expect: proved
    //@fsm:ltl G (Swapped -> here.x == 2 && here.y == 1) // expect: proved
    //@fsm:ltl G (Moved -> here.x == 0) // expect: violated
    entry; then A;
    state A;
    accept m : Move do assign here := m.to_ then Moved;
    accept Swap do assign here := new Point(there.y, there.x) then Swapped;
    state Moved; state Swapped;
}
