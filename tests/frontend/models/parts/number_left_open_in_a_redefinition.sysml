part def Fan { state m { entry; then A; state A; } }
part def Rack { abstract part fans : Fan[*]; state m { entry; then On; state On; } }
part rack : Rack {
    part :>> fans[1..2];
    //@fsm:ltl G fans[2].A // expect: unknown, proved
}
