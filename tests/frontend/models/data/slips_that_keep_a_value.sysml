part def Engine { attribute limit : Integer default 1; }
attribute def Settings { attribute limit : Integer default 1; }
action def Beep { in attribute volume : Integer default 1; }
part def Car {
    part engine : Engine;
    attribute settings : Settings;
    attribute n : Integer := 0;
    exhibit state modes { entry; then On; state On; }
}
part a : Car { part :>> enigne { :>> limit = 3; } } // expect: E_UNKNOWN_NAME
part b : Car { attribute :>> settings { :>> limt = 3; } } // expect: E_UNKNOWN_NAME
part c : Car { exhibit state :>> modes { entry action : Beep { in :>> volme = 3; } } } // expect: E_UNKNOWN_NAME
part d : Car { exhibit state :>> modes { n = 5; } } // expect: W_UNREAD
part e : Car { exhibit state :>> modes { entry action : Beep { n = 5; } } } // expect: W_UNREAD
part f : Car { exhibit state :>> modes { transition first On accept Go then On { n = 5; } } } // expect: W_UNREAD
part g : Car { exhibit state :>> modes { attribute :>> n = 5; } }
part h : Car { exhibit state :>> modes { attribute n = 5; } }
