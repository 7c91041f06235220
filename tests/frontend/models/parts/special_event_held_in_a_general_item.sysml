item def Alarm;
item def Fire :> Alarm;
action def Tell { in item what : Alarm; in part whom; send what to whom; }
part house {
    part sensor {
        exhibit state modes {
            entry; then Calm; state Calm;
            accept Smoke do action : Tell { in what = new Fire(); in whom = siren; } then Hot;
            state Hot;
        }
    }
    part siren { exhibit state modes { entry; then Quiet; state Quiet; accept Fire then Loud; state Loud; } }
    //@fsm:ltl G (Loud -> Hot) // expect: proved
    //@fsm:ltl G (Hot -> F Loud) // expect: proved
}
