// `both` moves the two regions at once.
item def Alarm { attribute v : Integer = 0; }
item def Other;
item both : Alarm, Other;
part p {
    exhibit state m parallel {
        state r1 {
            entry; then A;
            state A; accept Alarm then B;
            state B; accept Reset then A;
        }
        state r2 {
            entry; then C;
            state C; accept Other then D;
            state D; accept Reset then C;
        }
        //@fsm:ltl G ((A && C) -> X !(B && D)) // expect: violated
    }
}
