item def Set { attribute level : Integer { assert constraint { level >= 0 and level <= 1 } } }
state def M {
    attribute n : Integer := 0;
    action keep { assign n := payload.level; }
    entry; then On; state On;
    accept Set do keep then On;
    //@fsm:ltl G (n <= 1) // expect: proved
    //@fsm:ltl G (n == 0) // expect: violated
}
