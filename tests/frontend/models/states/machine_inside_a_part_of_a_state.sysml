part def Lamp { exhibit state l { entry; then Off; state Off; } }
state def M {
    part lamp : Lamp; // expect: W_UNREAD
    entry; then A; state A;
}
