private import NumericalFunctions::*;
attribute def Pair { attribute v : Integer[2] := (0, 0); attribute k : Integer := 0; attribute notes : String[*]; }
item def Frame { attribute data : Integer[2] { assert constraint { self >= 0 and self <= 2 } } attribute spare : Real[4096]; }
part whole {
    attribute a : Pair; attribute b : Pair;
    exhibit state m { entry; then R; state R; accept Go do assign a := b then R; accept Set do assign b.v := (1, 1) then R; }
    assert constraint { a.v#(1) == a.v#(2) } // expect: proved
    assert constraint { a.v#(1) == 0 } // expect: violated
}
part received {
    attribute total : Integer := 0;
    exhibit state m { entry; then R; state R; accept f : Frame if f.data#(1) > 0 do assign total := sum(f.data) then R; }
    assert constraint { total <= 4 } // expect: proved
    assert constraint { total <= 3 } // expect: violated
}
item def Sample { attribute v : Natural[2]; }
part sent {
    attribute got : Integer := 0;
    part a { exhibit state m { entry send new Sample((3, 4)) to b; then R; state R; } }
    part b { exhibit state m { entry; then R; state R; accept s : Sample do assign got := s.v#(2) then R; } }
    //@fsm:ltl F G (got == 4) // expect: proved
}
