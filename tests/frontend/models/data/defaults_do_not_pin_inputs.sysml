port def Gauge { out attribute level : Integer := 0; }
attribute def Reading { attribute value : Integer default 0; }
part def Peer {
    attribute ready : Boolean = false;
    attribute size : Integer = 3;
    exhibit state life { entry; then A; state A; accept Go do assign ready := true then A; }
}
part def Monitor {
    port gauge : ~Gauge;
    in attribute reading : Reading;
    ref part peer : Peer;
    //@fsm:ltl G !High // expect: violated
    //@fsm:ltl G !Odd // expect: violated
    //@fsm:ltl G !Joined // expect: violated
    //@fsm:ltl G !Large // expect: proved
    exhibit state modes {
        entry; then Low;
        state Low;
        accept Poll if gauge.level > 5 then High;
        accept Poll if reading.value > 5 then Odd;
        accept Poll if peer.ready then Joined;
        accept Poll if peer.size > 3 then Large;
        state High; state Odd; state Joined; state Large;
    }
}
