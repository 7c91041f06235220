abstract item def Cmd { attribute v : Integer; }
item def Low :> Cmd { :>> v = 1; }
item nine : Cmd { :>> v = 9; }
part unit {
    exhibit state modes { entry; then A; state A; accept c : Cmd if c.v == 9 then Hit; state Hit; }
    //@fsm:ltl G !Hit // expect: violated
}
