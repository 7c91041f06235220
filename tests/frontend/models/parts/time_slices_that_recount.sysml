// A timeline that names the system's opaque actions, and inherits its connections, changes nothing.
action def Guide { in target; out command; }
part def Rocket {
    part stage { port p; perform action guide : Guide; }
    part payload { port p; }
    interface stage.p to payload.p;
}
part recounted {
    part rocket : Rocket;
    exhibit state m { entry; then Pad; state Pad; accept Go then Flight; state Flight; accept Land then Pad; }
    timeslice ascent { snapshot atLiftOff :> rocket { part :>> stage { perform Rocket::stage::guide; } } }
    //@fsm:ctl AG EF Flight // expect: proved
}
part changed {
    attribute n : Integer := 0;
    exhibit state m { entry; then Pad; state Pad; accept Go if n == 0 then Pad; }
    timeslice ascent {
        action count { assign n := 1; } // expect: W_UNREAD
    }
    //@fsm:ltl G n == 0 // expect: unknown
}
