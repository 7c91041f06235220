// A level crossing. It states no property: its requirements are the sentences in requirements.csv.
package LevelCrossing {
    private import ScalarValues::*;
    private import SI::*;

    item def Approach;
    item def Passed;

    part crossing {
        attribute lights : Boolean := false;  // for the road
        attribute green : Boolean := false;  // for the train

        exhibit state control {
            entry; then Up;
            state Up {
                entry action { assign lights := false; }
            }
            state Warning {
                entry action { assign lights := true; }
            }
            state Lowering;
            state Down {
                entry; then Proving;
                state Proving;
                state Clear {
                    entry action { assign green := true; }
                    exit action { assign green := false; }
                }
                transition first Proving accept after 1 [s] then Clear;
            }
            state Raising;

            transition first Up accept Approach then Warning;
            transition first Warning accept after 8 [s] then Lowering;
            transition first Lowering accept after 6 [s] then Down;
            transition first Down.Clear accept Passed then Raising;
            transition first Raising accept after 6 [s] then Up;
            // A second train gets the full warning too.
            transition first Raising accept Approach then Warning;
        }
    }
}
