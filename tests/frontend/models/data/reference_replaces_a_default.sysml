part def Unit { attribute v : Integer default 0; exhibit state modes { entry; then A; state A; accept Go then A; } }
part unit : Unit {
    attribute k : Integer = 5;
    attribute :>> v ::> k;
    assert constraint { v == 0 } // expect: violated
}
