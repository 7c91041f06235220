package A { item def Go; }
package B { item def Go; }
state def M {
    //@fsm:ltl G (S && A::Go -> X T) // expect: proved
    //@fsm:ltl G (S && B::Go -> X T) // expect: violated
    entry; then S; state S; accept A::Go then T; accept B::Go then S; state T;
}
