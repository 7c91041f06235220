part performed {
    attribute n : Integer := 0;
    perform action w { assign n := 5; }
    exhibit state m { entry; then A; state A; accept Go if n == 5 do w then A; }
    //@fsm:ltl G (n != 5) // expect: violated
}
part started {
    attribute n : Integer := 0;
    first start; then action w { assign n := 5; }
    exhibit state m { entry; then A; state A; accept Go if n == 5 do w then A; }
    //@fsm:ltl G (n != 5) // expect: violated
}
part opaque {
    attribute n : Integer := 0;
    perform action w { out attribute o : Integer = n; }
    exhibit state m { entry; then A; state A; accept Go if n == 5 do w then A; }
    //@fsm:ltl G (n != 5) // expect: violated
}
