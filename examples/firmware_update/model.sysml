// A gateway updates the firmware of a motor controller. protocol.mmd says what they may tell each other.
package FirmwareUpdate {
    private import ScalarValues::*;

    item def Release;
    item def Downloaded;
    item def Offer;
    item def Ready;
    item def Busy;
    item def Block;
    item def Stored;
    item def Commit;
    item def Swap;
    item def Booted;

    part drive {
        part gateway {
            in attribute hasMoreBlocks : Boolean;
            exhibit state updating {
                entry; then Idle;
                state Idle;
                state Offering;
                state Loading;
                state Downloading;
                state Committing;
                //@fsm:final
                state Finished;
                transition first Idle accept Release do send new Offer() to controller then Offering;
                transition first Offering accept Ready do send new Block() to controller then Loading;
                transition first Offering accept Busy then Finished;
                transition first Loading accept Stored if not hasMoreBlocks
                    do send new Commit() to controller then Committing;
                transition first Loading accept Stored if hasMoreBlocks then Downloading;
                transition first Downloading accept Downloaded do send new Block() to controller then Loading;
                transition first Committing accept Booted then Finished;
            }
        }

        part controller {
            in attribute isDriving : Boolean;
            exhibit state serving {
                entry; then Running;
                //@fsm:final
                state Running;
                state Receiving;
                transition first Running accept Offer if isDriving do send new Busy() to gateway then Running;
                transition first Running accept Offer if not isDriving do send new Ready() to gateway then Receiving;
                transition first Receiving accept Block do send new Stored() to gateway then Receiving;
                transition first Receiving accept Commit do send new Swap() to flash then Running;
            }
        }

        part flash {
            exhibit state banks {
                entry; then Old;
                //@fsm:final
                state Old;
                //@fsm:final
                state New;
                transition first Old accept Swap do send new Booted() to gateway then New;
            }
        }

        //@fsm:req REQ-FW-2: A controller that is driving can refuse an update
        occurrence refusal {
            message offer of Offer from gateway to controller;
            then message answer of Busy from controller to gateway;
        }
    }
}
