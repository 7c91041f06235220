package Shapes {
    private import ScalarValues::*;
    private import SI::*;

    attribute def Go;
    attribute def Stop;
    attribute def Jump;
    attribute def Tick;

    state def Shapes {
        in attribute ready : Boolean;
        attribute count : Integer := 0;

        entry; then Idle;
        state Idle;
        state Check :> Choice;
        state Broken;
        state Working parallel {
            state left {
                entry; then L1;
                state L1;
                state L2 {
                    entry; then Deep;
                    state Deep;
                    state Deeper;
                    transition first Deep accept Tick then Deeper;
                }
                transition first L1 accept after 5 [s] then L2;
            }
            state right {
                entry; then R1;
                state R1;
                state R2;
                transition first R1 accept Go then R2;
                transition first R2 accept Go then done;
            }
            state plain;
        }

        transition first Idle accept Go then Check;
        transition first Check if ready then Working;
        transition first Check if not ready then Idle;
        transition first Idle accept Jump then Working.left.L2.Deeper;
        transition first Idle accept Tick if count > 5 then Broken;
        transition first Working accept Stop then Idle;
        transition first Working.left.L2.Deeper accept Tick do assign count := 1 then done;
        transition first Working.left.L1 accept Jump then Working.right.R2;

        //@fsm:property Returns = "G (Working -> F Idle)";
    }
}
