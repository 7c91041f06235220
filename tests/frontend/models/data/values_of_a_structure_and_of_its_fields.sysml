attribute def Gains { attribute p : Integer default 7; attribute i : Integer; }
attribute def Hard :> Gains { :>> p = 5; }
part def Loop {
    attribute a : Gains default new Gains(1, 2);
    attribute b : Gains { :>> p default 1; }
    exhibit state modes { entry; then A; state A; accept Go then A; }
}
part tuned : Loop {
    attribute :>> a : Hard;
    attribute :>> b = new Gains(i = 2);
    attribute c : Gains default new Gains(1, 2) { :>> p = 3; }
    assert constraint { a.p == 5 and b.p == 7 and c.p == 3 } // expect: proved
}
