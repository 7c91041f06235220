part pump { attribute n : Integer = 4; exhibit state modes { entry; then A; state A; } }
requirement lowCount { require constraint { pump.n < 3 } }
satisfy lowCuont by pump; // expect: E_UNKNOWN_NAME
