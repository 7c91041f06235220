part def Heater {
    attribute limit : Integer default 3;
    exhibit state modes { entry; then On; state On; }
}
part heater : Heater {
    attribute :>> limt = 9; // expect: E_UNKNOWN_NAME
    //@fsm:ltl G (limit < 5)
}
