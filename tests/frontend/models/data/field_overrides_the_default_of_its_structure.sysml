attribute def Gains { attribute p : Integer; attribute i : Integer; }
part def Loop { attribute gains : Gains default new Gains(1, 2); exhibit state modes { entry; then A; state A; accept Go then A; } }
part tuned : Loop {
    attribute :>> gains { :>> p = 5; }
    assert constraint { gains.p == 1 } // expect: violated
    assert constraint { gains.p == 5 and gains.i == 2 } // expect: proved
}
