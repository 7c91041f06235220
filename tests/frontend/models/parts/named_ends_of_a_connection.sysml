// The body of a connection means its ends, and not the ports that have their names.
package NamedEnds {
    private import ScalarValues::*;
    port def Level { attribute v : Integer; }
    part plant {
        port a : Level { :>> v = 1; }
        port c : Level { :>> v = 2; }
        part gauge {
            port p : Level;
            exhibit state m {
                //@fsm:ltl G !High // expect: violated
                //@fsm:ltl G (p.v == 2) // expect: proved
                entry; then Low;
                state Low;
                accept Poll if p.v == 2 then High;
                state High;
            }
        }
        interface link connect a ::> c to b ::> gauge.p { flow a.v to b.v; }
    }
}
