attribute def Plan { attribute k : Integer default 1; }
part def Pump { exhibit state modes { entry; then A; state A; accept Go then A; } }
part made {
    attribute plan : Plan = new Plan(2);
    part pumps : Pump[plan.k];
    //@fsm:ltl G pumps[2].A // expect: proved
}
part bound {
    attribute k : Integer default 1;
    attribute two : Integer = 2;
    bind k = two;
    part pumps : Pump[k]; // expect: W_UNREAD
    exhibit state modes { entry; then A; state A; accept Go then A; }
    assert constraint { k == 2 } // expect: unknown
}
