part def Setup { attribute limit : Integer default 1; attribute size : Integer default 2; }
part def Family {
    variation part setup : Setup { variant part small : Setup; variant part large : Setup { :>> limit = 2; } }
    exhibit state m { entry; then A; state A; }
}
part open : Family {
    assert constraint { setup.limit == 1 } // expect: proved, violated
    assert constraint { setup.size == 2 } // expect: proved
}
part picked : Family {
    part :>> setup = setup::small;
    assert constraint { setup.limit == 1 } // expect: proved
}
