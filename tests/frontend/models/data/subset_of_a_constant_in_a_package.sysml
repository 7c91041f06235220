attribute def Gains { attribute p : Integer default 0; }
attribute tuned : Gains = new Gains(5);
part unit {
    attribute gains :> tuned; // expect: W_UNREAD
    exhibit state modes { entry; then A; state A; accept Go then A; }
    assert constraint { gains.p == 0 } // expect: unknown
}
