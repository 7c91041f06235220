part valve {
    exhibit state modes {
        entry; then Opening;
        state Opening {
            assert constraint { DurationOf(that) < 50 [ms] } // expect: violated
            assert constraint { DurationOf(that) < 51 [ms] } // expect: proved
            assert constraint { 60 [ms] > DurationOf(that) } // expect: proved
        }
        accept after 50 [ms] then Open;
        state Open;
    }
}
requirement quick { require constraint { DurationOf(valve.modes.Opening) <= 40 [ms] } } // expect: violated
satisfy quick by valve;
