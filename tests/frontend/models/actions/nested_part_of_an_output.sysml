// `Fix` may change all of `s`.
part def T { attribute v : Integer := 0; }
part def S { part t : T; }
part p {
    part s : S; // expect: W_UNREAD
    action def Fix { inout part r : S; }
    exhibit state e {
        entry; then I;
        state I; accept Kick do action : Fix { inout part r = s; }
        then I;
    }
    assert constraint { s.t.v == 0 } // expect: unknown
}
