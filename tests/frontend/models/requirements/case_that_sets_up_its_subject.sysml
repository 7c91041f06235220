part def Heater {
    attribute limit : Integer default 0;
    exhibit state modes { entry; then On; state On; }
}
part def Cooler :> Heater;
verification def Bound {
    subject heater : Heater;
    attribute high = 9;
    bind heater.limit = high; // expect: W_UNREAD
    objective { require constraint { heater.limit == 0 } } // expect: unknown
}
verification def Assigned {
    subject cooler : Cooler;
    action { assign cooler.limit := 9; } // expect: W_UNREAD
    objective { require constraint { cooler.limit == 0 } } // expect: unknown
}
