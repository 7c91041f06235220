// Looking below Kit for the name `More` must not settle what the types there specialize.
package Line {
    public import Kit::**;
    public import More::*;
    part gate : Special;
}
package More {
    private import Line::*;
    alias General for Gate;
}
package Kit {
    private import Line::*;
    package Inner {
        part def Gate {
            attribute n : ScalarValues::Integer default 0;
            exhibit state m {
                //@fsm:ltl G !Open // expect: violated, systems gate
                entry; then Shut;
                state Shut;
                accept Go if n > 0 then Open;
                state Open;
            }
        }
        part def Special :> General { :>> n = 1; }
    }
}
