// What cannot be read must not be passed over where it may change n.
package A { attribute z : Integer := 0; }
package B { attribute z : Integer := 0; }
private import A::*;
private import B::*;
part def Watched {
    attribute n : Integer default 0;
    state m { entry; then x; state x; }
    assert constraint { n == 0 } // expect: unknown
}

part assigned : Watched;
part meddler { perform action bump { assign z := 1; assign assigned.n := 1; } } // expect: W_UNREAD, E_AMBIGUOUS_NAME

part withAGuest : Watched { ref part helper { bind z = n; } } // expect: E_AMBIGUOUS_NAME

part bound : Watched;
bind bound.n = z; // expect: E_AMBIGUOUS_NAME

part unconcerned {
    attribute k : Integer default 0;
    state m { entry; then x; state x; }
    assert constraint { k == 0 } // expect: proved
}
