// option: initial B
state def M { state A; state B; } // expect: unreachable A
