package Kit107 { private import Random1::*; package Inner109 { alias Also105 for E2; } }
package Random1 {
    public import Kit107::**;
    item def E2;
    state def M { entry; then A; state A; accept Also105 then B; state B;
    //@fsm:ltl G (E2 -> X B) // expect: proved
    }
}
