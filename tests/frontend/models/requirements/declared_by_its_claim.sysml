part def Tank { attribute level : Integer := 0; state m { entry; then a; state a; } }
requirement def Empty { subject tank : Tank; require constraint { tank.level == 0 } } // expect: proved
part tank : Tank;
satisfy requirement <Q> stillEmpty : Empty by tank; // expect: requirement Q passed, requirements Q
