// The assignment reaches `v`.
attribute def L1 { attribute v : Integer; }
attribute def L2 { attribute a : L1; }
attribute def L3 { attribute a : L2; }
attribute def L4 { attribute a : L3; }
attribute def L5 { attribute a : L4; }
part p {
    in attribute i : L5;
    attribute s : L5 { :>> a.a.a.a.v := 0; } // expect: W_UNREAD
    exhibit state e { entry; then I; state I; accept Kick do assign s := i then I; }
    assert constraint { s.a.a.a.a.v == 0 } // expect: unknown
}
