// A parameter has the bounds of its type, also where it is a constant.
action def Drive { in k : Natural; assign p.n := k; }
part p {
    attribute n : Integer := 0;
    exhibit state e {
        entry; then I;
        state I; accept Kick do action : Drive { in k = -1; } // expect: violated
        then I;
    }
}
