// The output of an opaque step is arbitrary, and so is one that hands it on.
action def Drive {
    out torque : Integer = last.torque;
    action last { out torque : Integer; }
}
part def Car {
    exhibit state m {
        entry; then Moving;
        state Moving { do action drive : Drive; }
        accept Check if Moving.drive.torque > 5 then Fast;
        state Fast;
        accept Check then Moving;
    }
    //@fsm:ltl G !Fast // expect: violated
}
