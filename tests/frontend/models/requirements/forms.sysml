package P {
    part def Pump {
        attribute n : Integer := 0;
        exhibit state modes { entry; then A; state A; accept Go if n < 3 do assign n := n + 1 then A; }
    }
    part pump : Pump;
    requirement def <'R-1'> AtMost {
        subject p : Pump;
        attribute limit : Integer;
        require constraint { p.n <= limit } // expect: proved
    }
    requirement loose : AtMost { attribute :>> limit = 3; }
    requirement <'R-2'> group {
        subject p : Pump;
        requirement <'R-2.1'> tight { require constraint { p.n <= 1 } } // expect: violated
        requirement <'R-2.2'> guarded {
            assume constraint { p.n != 3 }
            require constraint { p.n <= 2 } // expect: proved
        }
    }
    requirement <'R-3'> prose { doc /* Is quiet. */ require constraint { doc /* Hardly heard. */ } }
    requirement <'R-4'> denied { subject p : Pump; require constraint { p.n < 0 } }
    requirement <'R-5'> forgotten;
    requirement <'R-6'> half {
        subject p : Pump;
        require constraint { p.n >= 0 } // expect: proved
        require constraint { doc /* Never leaks. */ } // expect: unknown
    }
    satisfy loose by pump;
    satisfy group by pump;
    satisfy prose by pump;
    satisfy half by pump;
    not satisfy denied by pump;
    #derivation connection { end #original ::> group; end #derive ::> forgotten; }
    // expect: requirement R-1 passed, requirement R-2 failed, requirement R-2.1 failed, requirement R-2.2 passed
    // expect: requirement R-3 unverified, requirement R-5 untraced, requirement R-6 inconclusive
}
