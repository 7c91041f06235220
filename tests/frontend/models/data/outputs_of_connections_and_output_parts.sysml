part def Piece { attribute mass : Integer default 0; }
part line {
    part press { out part made : Piece; }
    part oven;
    connection belt connect press to oven { out attribute slip : Integer := 0; }
    exhibit state modes { entry; then A; state A; accept Go then A; }
    //@fsm:ltl G press.made.mass == 0 // expect: violated
    //@fsm:ltl G belt.slip == 0 // expect: violated
}
