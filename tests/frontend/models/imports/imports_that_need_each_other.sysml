// An alias is found whichever import is asked about first, and importing an alias brings no other name.
package Outer {
    private import ScalarValues::*;
    attribute limit : Integer = 5;
    package Line {
        public import Kit::Go;
        public import Kit::Check;
        public import Kit::Small;
        public import Kit::ceiling;
        private import Kit::*;
        private import Levels::*;
        alias Test for Small;
        state def Gate {
            //@fsm:ltl G !Open // expect: violated
            //@fsm:ltl G (n == 3) // expect: proved
            attribute n : Integer := high;
            entry; then Shut;
            state Shut;
            accept Go if Check(n) and n < limit then Open;
            state Open;
        }
    }
    package Kit {
        private import Line::*;
        item def Go;
        calc def Small { in v : Integer; v < 4 }
        alias Check for Test;
        package Levels { attribute high : Integer = 3; }
        package Hidden { attribute limit : Integer = 0; }
        alias ceiling for Hidden::limit;
    }
}
