item def Box { attribute n : Integer := 0; }
part subset {
    attribute k : Integer := 0;
    attribute j :> k;
    assert constraint { k == 0 } // expect: violated
    exhibit state m { entry; then A; state A; accept Go do assign j := 1 then A; }
}
part pointer {
    item a : Box;
    ref item b : Box := a;
    assert constraint { a.n == 0 } // expect: violated
    exhibit state m { entry; then A; state A; accept Go do assign b.n := 1 then A; }
}
part sliced {
    attribute limit : Integer default 5;
    timeslice late {
        attribute :>> limit = 50; // expect: W_UNREAD
    }
    exhibit state m { entry; then A; state A; accept Go if limit > 10 then A; }
}
attribute count : Integer := 0;
part alike {
    attribute up :> count := 0;
    attribute down :> count := 0;
    assert constraint { down == 0 } // expect: proved
    exhibit state m { entry; then A; state A; accept Go do assign up := 1 then A; }
}
