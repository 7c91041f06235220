part def Lock { attribute isTaken : Boolean := false; }
part def User {
    ref part lock : Lock;
    exhibit state m {
        entry; then Out;
        state Out;
        accept Try if not lock.isTaken do assign lock.isTaken := true then In;
        state In;
    }
}
part site {
    part door : Lock;
    part other : Lock;
    part a : User { ref part :>> lock = door; }
    part b : User { :>> lock = door; }
    part c : User { :>> lock = other; }
    //@fsm:ltl G !(a.m.In && b.m.In) // expect: proved
    //@fsm:ltl G !(a.m.In && c.m.In) // expect: violated
}
