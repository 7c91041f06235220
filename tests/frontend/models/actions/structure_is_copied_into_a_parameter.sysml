attribute def Point { attribute x : Integer; }
part unit {
    attribute here : Point := new Point(1);
    attribute before : Integer := 0;
    action def Home { in old : Point; assign here.x := 0; then assign before := old.x; }
    exhibit state modes { entry; then A; state A; accept Go do action : Home { in old = here; } then B; state B; }
    //@fsm:ltl G before == 0 // expect: violated
    //@fsm:ltl G (B -> before == 1) // expect: proved
}
