// The filter may or may not let `Lib::lim` through.
metadata def Approved;
package Lib { attribute lim : Integer = 1; }
package Top {
    attribute lim : Integer = 9;
    package Inner {
        private import Lib::*[@Approved];
        part p {
            exhibit state m {
                entry; then A;
                state A; accept Go if lim == 9 then Bad; accept Tick then A; // expect: E_AMBIGUOUS_NAME
                state Bad; accept Back then A;
                //@fsm:ltl G !Bad
            }
        }
    }
}
