part p {
    attribute sensed : Boolean; attribute copy : Boolean := false;
    action def Take { inout from_ : Boolean; inout to_ : Boolean; assign to_ := from_; }
    exhibit state m { entry; then A; state A; accept Go do action : Take { inout from_ = sensed; inout to_ = copy; } then A; }
    //@fsm:ltl sensed -> G sensed // expect: violated
}
