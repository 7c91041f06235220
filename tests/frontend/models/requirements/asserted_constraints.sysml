part def Door { attribute n : Integer := 0; exhibit state modes { entry; then Shut; state Shut; accept Push do assign n := 1 then Shut; } }
part door : Door;
requirement <R1> still { subject d : Door; assert constraint { d.n == 0 } } // expect: R1 violated
satisfy still by door;
verification def Check { subject s : Door; assert constraint { s.n <= 1 } } // expect: Check proved
