// The argument is the nearest `ok`, though a constraint could not be the event itself.
package Argument {
    private import ScalarValues::*;
    attribute ok : Boolean = false;
    item def Report { attribute good : Boolean; }
    part unit {
        constraint ok { 1 < 2 }
        exhibit state m {
            //@fsm:ltl G !Good // expect: violated
            entry; then Idle;
            state Idle;
            accept Go do send new Report(ok) to self then Wait;
            state Wait;
            accept r : Report if r.good then Good;
            state Good;
        }
    }
}
