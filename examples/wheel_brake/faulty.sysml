package WheelBrake {
    doc /* The brakes of one wheel of an aircraft. Two self-checking channels command the normal circuit, which the
         * green hydraulic system supplies. A selector falls back from the first channel to the second, and from the
         * normal circuit to the alternate one, which the pedal works by a cable. The failure rates are made up.
         *
         * Every part has a spare, yet one fault can take the brakes away. */

    private import ScalarValues::*;
    private import ISQ::*;
    private import SI::*;
    private import MeasurementReferences::ConversionByPrefix;

    attribute <ms> millisecond : DurationUnit {
        :>> unitConversion : ConversionByPrefix { :>> prefix = milli; :>> referenceUnit = s; }
    }

    item def Press;
    item def Release;
    item def Degraded;

    requirement <'WB-1'> brakesOnDemand {
        doc /* No single fault shall keep the wheel from braking for more than 150 ms while the pedal is down. */
    }
    requirement <'WB-2'> noUncommandedBraking {
        doc /* No single fault shall brake the wheel while the pedal is up. */
    }
    requirement <'WB-3'> crewIsTold {
        doc /* The crew shall be told when the alternate circuit is in use. */
    }

    part def Bus {
        out attribute live : Boolean = true;
        //@fsm:fault Lost on=live mode=stuck value=false rate=2e-5/h
    }

    part def HydraulicSystem {
        attribute pumping : Boolean = true;
        attribute tight : Boolean = true;
        out attribute pressurised : Boolean = pumping and tight;
        //@fsm:fault PumpStops on=pumping mode=stuck value=false rate=3e-5/h
        //@fsm:fault Leak on=tight mode=stuck value=false rate=1e-5/h
    }

    part def Valve {
        in attribute commanded : Boolean;
        out attribute open : Boolean = commanded;
        //@fsm:fault StuckShut on=open mode=stuck value=false rate=3e-6/h
        //@fsm:fault StuckOpen on=open mode=stuck value=true rate=1e-6/h
    }

    part def Channel {
        doc /* One lane commands the brake, and the other checks that command against a sensor of its own. */

        in attribute pedal : Boolean;
        in attribute powered : Boolean;
        attribute commandSensor : Boolean = pedal;
        attribute monitorSensor : Boolean = pedal;
        out attribute command : Boolean = powered and commandSensor;
        attribute agrees : Boolean = command == monitorSensor;
        out attribute valid : Boolean = powered and not monitor.Tripped;

        //@fsm:fault CommandSensorSticks on=commandSensor mode=stuck rate=1e-5/h
        //@fsm:fault MonitorSensorSticks on=monitorSensor mode=stuck rate=1e-5/h
        //@fsm:fault CommandInverted on=command mode=inverted rate=2e-5/h
        //@fsm:fault ComparatorBlind on=agrees mode=stuck value=true rate=2e-6/h
        //@fsm:fault MonitorHalts on=monitor mode=silent rate=5e-6/h

        exhibit state monitor {
            entry; then Checking;
            //@fsm:final
            state Checking;
            state Suspicious;
            //@fsm:final
            state Tripped;
            transition first Checking if not agrees then Suspicious;
            transition first Suspicious if agrees then Checking;
            transition first Suspicious accept after 50 [ms] then Tripped;
        }
    }

    part brakes {
        part pilot {
            exhibit state pedal {
                entry; then Up;
                state Up;
                state Down;
                transition first Up accept Press then Down;
                transition first Down accept Release then Up;
            }
        }
        attribute pressed : Boolean = pilot.pedal.Down;

        part busA : Bus;
        part busB : Bus;
        part green : HydraulicSystem;
        part blue : HydraulicSystem;
        part accumulator {
            out attribute charged : Boolean = true;
            //@fsm:fault Empty on=charged mode=stuck value=false rate=1e-5/h
        }

        part primary : Channel { in :>> pedal = pressed; in :>> powered = busA.live; }
        part standby : Channel { in :>> pedal = pressed; in :>> powered = busB.live; }

        part selector {
            in attribute powered : Boolean = busA.live;
            out attribute command : Boolean =
                (mode.Normal.Primary and primary.command) or (mode.Normal.Standby and standby.command);

            exhibit state mode {
                entry; then Normal;
                //@fsm:final
                state Normal {
                    entry; then Primary;
                    state Primary;
                    state Standby;
                    transition first Primary if powered and not primary.valid then Standby;
                }
                //@fsm:final
                state Alternate {
                    entry action { send new Degraded() to display; then send new Degraded() to lamp; }
                }
                transition first Normal if powered and pressureWatch.Failed then Alternate;
            }
            exhibit state pressureWatch {
                entry; then Following;
                //@fsm:final
                state Following;
                state Lagging;
                //@fsm:final
                state Failed;
                transition first Following if pressed and not normalPressure then Lagging;
                transition first Lagging if normalPressure or not pressed then Following;
                transition first Lagging accept after 100 [ms] then Failed;
            }
            //@fsm:fault Jams on=mode mode=silent rate=1e-6/h
        }

        part shutoff : Valve { in :>> commanded = pressed; }
        part meter : Valve { in :>> commanded = selector.command; }
        part alternate {
            in attribute commanded : Boolean = pressed and selector.mode.Alternate;
            out attribute open : Boolean = commanded;
            //@fsm:fault CableBreaks on=open mode=stuck value=false rate=2e-6/h
        }

        attribute normalPressure : Boolean = green.pressurised and shutoff.open and meter.open;
        attribute alternatePressure : Boolean = (blue.pressurised or accumulator.charged) and alternate.open;
        attribute braking : Boolean = normalPressure or alternatePressure;

        part def Annunciator {
            exhibit state sign {
                entry; then Dark;
                //@fsm:final
                state Dark;
                //@fsm:final
                state Lit;
                transition first Dark accept Degraded then Lit;
            }
            //@fsm:fault MessageLost on=Degraded mode=lost rate=1e-5/h
            //@fsm:fault Dead mode=silent rate=2e-5/h
        }
        part display : Annunciator;
        part lamp : Annunciator;

        //@fsm:fault LeftEngineBurst causes=busA.Lost,green.Leak rate=1e-8/h desc="debris from the left engine"

        //@fsm:faults at most 1
        //@fsm:property name=Brakes req=WB-1 formula="G (pressed -> F[<=150 ms] (braking || !pressed))"
        //@fsm:property name=Releases req=WB-2 formula="G (braking -> pressed)"
        //@fsm:property name=Warns req=WB-3 formula="G (Alternate -> F (display.Lit || lamp.Lit))"
    }
}
