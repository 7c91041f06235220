state def Limiter {
    in attribute limit : Integer { assert constraint Small { limit <= 10 } } // expect: Small violated
    in attribute seen : Integer { assert constraint Low { seen <= 1 } } // expect: Low violated
    entry; then Idle;
    state Idle;
}
attribute def Gains { attribute p : Integer = 5; assert constraint Gentle { p < 3 } } // expect: Gentle violated
part rig {
    attribute n : Integer := 0;
    attribute gains : Gains;
    exhibit state limiter : Limiter { in limit = 20; in seen = n + 1; }
    exhibit state counter { entry; then A; state A; accept Go do assign n := 1 then A; }
}
