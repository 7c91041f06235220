// A parameter has the bounds of its type, though nothing reads it.
action def Drive { in k : Natural; }
part p {
    in attribute x : Integer;
    exhibit state e {
        entry; then I;
        state I; accept Kick do action : Drive { in k = x; } // expect: violated
        then I;
    }
}
