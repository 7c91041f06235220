library package Statecert {
    doc /* The annotations and functions that statecert reads. statecert knows them without this file;
         * other SysML v2 tools need it to resolve a model that imports Statecert. */

    private import ScalarValues::*;

    metadata def TemporalProperty {
        doc /* A property to prove of the annotated part or state. The name of the annotation is its ID. */

        attribute formula : String[0..1] {
            doc /* In LTL or CTL. One with no temporal operator must always hold. */
        }
        attribute sentence : String[0..1] {
            doc /* In FRETish, in place of the formula. */
        }
        attribute kind : String[0..1] {
            doc /* With "Reachability", `F p` means that some run reaches p. Any other kind changes nothing. */
        }
        attribute req : String[0..1] {
            doc /* The IDs of the requirements that the property verifies, separated by commas. */
        }
        attribute description : String[0..1] {
            doc /* The property in words. */
        }
    }

    metadata def Priority {
        doc /* Ranks the annotated transition among the enabled transitions of its source state. */

        attribute value : Integer {
            doc /* The lowest wins. A transition with no priority ranks last. */
        }
    }

    metadata def Deferred {
        doc /* While the annotated state is active, these events are kept if they enable nothing,
             * and are offered again once a transition has fired. */

        attribute events : String[1..*] {
            doc /* The names of the events' definitions. */
        }
    }

    metadata def FaultInjection {
        doc /* A fault in the annotated part or state. The name of the annotation is its name. */

        attribute on : String[0..1] {
            doc /* The attribute, the event or the part that fails. */
        }
        attribute mode : String[0..1] {
            doc /* stuck, any, inverted, lost, repeated, late, spurious, corrupt or silent. */
        }
        attribute value : ScalarValue[0..1] {
            doc /* What a stuck attribute holds; else its last value. */
        }
        attribute trigger : String[0..1] {
            doc /* In place of the three above: an external event whose delivery is the fault. */
        }
        attribute transient : Boolean[0..1];
        attribute p : Real[0..1] {
            doc /* Its probability. */
        }
        attribute rate : String[0..1] {
            doc /* In place of p, as in "1e-6/h". */
        }
        attribute causes : String[0..*] {
            doc /* The faults of which it is a common cause. */
        }
        attribute description : String[0..1];
    }

    metadata def FaultHypothesis {
        doc /* Properties are verified on the runs with no more than this many of the annotated part's faults. */

        attribute atMost : Natural;
    }

    state def Choice {
        doc /* A state of this type is passed through within a step, by a transition whose guard holds. */
    }

    calc def eventually {
        doc /* Some run reaches a configuration in which the condition holds: `EF condition`. */

        in condition : Boolean;
        return : Boolean;
    }

    calc def mustAlways {
        doc /* The condition holds throughout every run: `AG condition`. */

        in condition : Boolean;
        return : Boolean;
    }

    calc def isStateActive {
        doc /* The state is active, as it is while any of its substates is. */

        in candidate : States::StateAction;
        return : Boolean;
    }
}
