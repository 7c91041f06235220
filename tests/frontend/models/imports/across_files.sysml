// option: import library
package Main {
    private import Signals::*;
    private import Missing::Thing;
    alias Start for Signals::Go;
    // expect: systems Lamp
    state def Lamp {
        //@fsm:ltl G (Go -> X On) // expect: proved
        //@fsm:ltl G (limit == 3) // expect: proved
        entry; then Off; state Off; accept Start then On; state On;
    }
}
