// option: initial M.work.second
// option: initial work
state def M {
    state work { state one; state second; } // expect: unreachable one
}
