package Outer {
    public import Kit::*;
    public import Uses::**;
    part system : Whole;
}
package Uses {
    private import Outer::*;
    part def Whole {
        part inner : Unit { state :>> m { transition t first A accept Go then B; } }
        //@fsm:ltl G !B // expect: violated
    }
}
package Kit {
    part def Unit { exhibit state m { entry; then A; state A; state B; transition first B accept Back then A; } }
}
