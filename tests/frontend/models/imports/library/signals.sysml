package Signals {
    item def Go;
    attribute limit : Integer = 3;
    state def NotVerified { entry; then Nowhere; }
}
