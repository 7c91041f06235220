item def Fault { attribute code : Integer; }
item def Fire :> Fault;
item def Note { attribute n : Integer; assert constraint { n >= 1 and n <= 2 } } // expect: proved
part plant {
    //@fsm:queue 1
    //@fsm:ltl G (Raised -> F Alarmed) // expect: proved
    //@fsm:ltl G (Alarmed -> last == 3) // expect: violated
    //@fsm:ltl G (noted <= 2) // expect: proved
    //@fsm:ltl G (noted <= 1) // expect: violated
    attribute last : Integer := 0;
    attribute noted : Integer := 0;
    part sensor {
        exhibit state s {
            entry; then Calm;
            state Calm;
            accept Smoke do send new Fire(code = 3) to panel then Raised;
            accept note : Note do send note to panel then Calm;
            state Raised;
        }
    }
    part panel {
        exhibit state p {
            entry; then Dark;
            state Dark;
            accept f : Fault do assign last := f.code then Alarmed;
            accept m : Note do assign noted := m.n then Dark;
            state Alarmed;
        }
    }
}
