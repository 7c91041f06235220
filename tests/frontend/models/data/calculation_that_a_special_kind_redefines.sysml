item def Alarm { constraint urgent { false } }
item def Fire :> Alarm { constraint :>> urgent { true } }
part unit {
    exhibit state modes { entry; then A; state A; accept e : Alarm if e.urgent then Hit; state Hit; } // expect: W_UNREAD
    //@fsm:ltl G !Hit // expect: unknown
}
