attribute def Load { attribute x : Integer default 0; calc heavy { return : Boolean default false; } }
attribute def Lead :> Load { calc :>> heavy { return : Boolean = true; } }
part unit {
    attribute v : Load := new Lead();
    exhibit state modes { entry; then A; state A; accept Go then A; }
    assert constraint { not v.heavy() } // expect: unknown
}
