part def Door { attribute n : Integer := 0; exhibit state modes { entry; then Shut; state Shut; accept Push do assign n := 1 then Shut; } }
part door : Door;
requirement <R1> still { subject d : Door; require constraint { d.n == 0 } } // expect: violated
verification def Check { subject s : Door; objective { verify still; } }
verification check : Check { subject s = door; }
// expect: requirement R1 failed
