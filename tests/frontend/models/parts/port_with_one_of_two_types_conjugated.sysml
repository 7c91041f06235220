port def Takes { in attribute u : Integer := 0; }
port def Gives { out attribute v : Integer := 0; }
part unit {
    port p : Takes, ~Gives; // expect: W_UNREAD
    exhibit state modes { entry; then A; state A; accept Go then A; }
    //@fsm:ltl G p.u == 0 // expect: unknown
}
