part p {
    in attribute v : Integer { assert constraint { v >= 0 and v <= 3 } }
    attribute n : Integer := 0; attribute k : Integer := 0; attribute r : Integer := 1;
    action pick {
        first start; then decide d; // expect: d.branch violated
        if v >= 2 then high; if v >= 1 then low;
        action high { assign n := 2; } then m;
        action low { assign n := 1; } then m;
        merge m;
    }
    action count {
        first start; then assign k := 0; then merge again; then assign k := k + 1;
        then decide; if k < 5 then again; else done;
    }
    action race {
        first start; then assign r := 1; then fork; then a; then b;
        action a { assign r := r * 2; } then j; action b { assign r := r + 1; } then j;
        join j; then assign r := r * 10;
    }
    exhibit state e {
        entry; then I; state I;
        transition first I accept Pick do pick then I;
        transition first I accept Count do count then I;
        transition first I accept Race do race then I;
    }
    //@fsm:ltl G (v == 3 && Pick -> X (n == 2)) // expect: violated
    //@fsm:ltl G (k == 0 || k == 5) // expect: proved
    //@fsm:ltl G (r == 1 || r == 30 || r == 40) // expect: proved
    //@fsm:ltl G (r != 40) // expect: violated
}
