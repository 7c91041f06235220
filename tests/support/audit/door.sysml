package Doors {
    private import ScalarValues::*;

    attribute def Open;
    attribute def Close;
    attribute def Lock;
    attribute def Force;
    action def Chime;

    part def Door {
        in attribute speed : Integer { assert constraint { speed >= 0 and speed <= 80 } }
        attribute limit : Integer = 3;
        attribute is_open : Boolean := false;

        exhibit state modes {
            entry; then Closed;

            state Closed;
            state Opened {
                entry assign is_open := true;
                do action chime : Chime;
                exit assign is_open := false;
            }
            //@fsm:req REQ-4: The door can be locked
            state Locked;

            //@fsm:req REQ-1: The door opens only at walking speed
            transition opening first Closed accept Open if speed <= limit then Opened;
            transition closing first Opened accept Close then Closed;
            transition locking first Closed accept Lock then Locked;
        }

        //@fsm:req REQ-1
        //@fsm:property OpensSlowly = "G (Closed && X Opened -> speed <= 3)";
        //@fsm:req REQ-2: A locked door is never open
        //@fsm:property LockedIsShut = "G (Locked -> !is_open)";
    }

    requirement <'REQ-3'> quiet {
        doc /* The door is quiet. */
        attribute dal : String = "C";
    }
}
