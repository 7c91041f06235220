port def Level { out attribute value : Integer := 0; }
part tank {
    port spare : ~Level;
    port gauge :> spare;
    attribute a : Integer = 1;
    attribute b : Integer;
    flow a to b { assert constraint { a == 0 } } // expect: unknown
    attribute : Integer = 1 { assert constraint { self == 0 } } // expect: violated
    assert constraint { gauge.value == 0 } // expect: violated
    exhibit state modes { entry; then On; state On; }
}
