// The default of an input is only its first value.
item def Cmd { attribute v : Integer; }
part p {
    item idle : Cmd { attribute :>> v = 0; }
    in item c : Cmd default idle;
    exhibit state m {
        entry; then A;
        state A; accept Go if c.v == 1 then Bad; accept Tick then A;
        state Bad; accept Back then A;
        //@fsm:ltl G !Bad // expect: violated
    }
}
