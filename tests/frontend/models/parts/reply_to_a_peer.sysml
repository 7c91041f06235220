item def Ask; item def Answer;
part def Client {
    ref part server : Server;
    exhibit state c { entry; then Idle; state Idle; accept Go do send new Ask() to server then Wait; state Wait; accept Answer then Done; state Done; }
}
part def Server {
    ref part client : Client;
    exhibit state s { entry; then Up; state Up; accept Ask do send new Answer() to client then Up; }
}
part net {
    part c : Client { ref part :>> server = s; }
    part s : Server;
    bind s.client = c;
    //@fsm:ltl G (Wait -> F Done) // expect: proved
}
