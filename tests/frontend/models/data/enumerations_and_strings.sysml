package P {
    enum def Gear { Park; Drive; enum Reverse; }
    item def Shift { attribute gear : Gear; attribute who : String; }
    state def Box {
        attribute gear : Gear := Gear::Park;
        attribute owner : String := "nobody";
        //@fsm:ltl G (gear != Reverse) // expect: proved
        //@fsm:ltl G (Gear::Drive == gear -> owner == "driver") // expect: proved
        //@fsm:ltl G (Park == gear) // expect: violated
        entry; then Park;
        state Park;
        accept s : Shift if s.gear == Gear::Drive and s.who == "driver"
            do action { assign gear := s.gear; assign owner := s.who; } then Park;
    }
}
