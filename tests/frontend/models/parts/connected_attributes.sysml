port def Bus { inout attribute level : Integer := 0; }
port def Plain { attribute level : Integer := 0; } // expect: W_UNREAD
part def Writer {
    port p;
    exhibit state modes { entry; then Idle; state Idle; accept Write do assign p.level := 1 then Idle; }
}
part def Reader {
    port p;
    exhibit state modes { entry; then Low; state Low; accept when p.level == 1 then High; state High; }
}
part shared {
    part writer : Writer { port :>> p : Bus; }
    part reader : Reader { port :>> p : ~Bus; }
    connect writer.p to reader.p;
    //@fsm:ltl G !High // expect: violated
}
part withoutADirection {
    part writer : Writer { port :>> p : Plain; }
    part reader : Reader { port :>> p : ~Plain; }
    connect writer.p to reader.p;
    //@fsm:ltl G !High // expect: unknown
}
