package Plant {
    private import ScalarValues::*;
    item def Go; item def Never;
    part def Logger {
        attribute level : Integer := 0;
        attribute logged : Integer := 0;
        exhibit state m {
            entry; then Idle;
            state Idle;
            //@fsm:req R1: The level is logged
            state Done { entry action { assign level := 5; assign logged := level; } }
            state Lost;
            //@fsm:req R1
            transition go first Idle accept Go do action { assign level := 1; then if level > 0 { assign logged := 1; } } then Done;
            transition first Done accept Go then Idle;
        }
    }
    part plant {
        part a : Logger;
        part b : Logger;
        //@fsm:req R1
        //@fsm:property Bounded = "G (a.logged <= 5)";
    }
}
