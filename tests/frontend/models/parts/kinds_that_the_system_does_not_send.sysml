package Alarms {
    item def Alarm; item def Smoke;
    item def Fire :> Alarm;
    item def Flood :> Alarm;
    item def Drill :> Alarm;
    part house {
        part sensor {
            exhibit state s { entry; then Clear; state Clear; accept Smoke do send new Fire() to siren then Tripped; state Tripped; accept Smoke then Tripped; }
        }
        part siren {
            //@fsm:external Drill
            exhibit state r { entry; then Quiet; state Quiet; accept Alarm then Loud; state Loud; accept Alarm then Loud; }
        }
        //@fsm:ltl G (Loud -> Tripped) // expect: violated
    }
}
