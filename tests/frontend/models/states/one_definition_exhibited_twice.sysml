state def Toggle { attribute n : Integer := 0; entry; then A; state A; accept Go do assign n := 1 then A; }
part p {
    exhibit state one : Toggle;
    exhibit state two : Toggle;
    //@fsm:ltl G (one.n == two.n) // expect: violated
}
