part def Reader { attribute seen : Boolean default false; exhibit state r { entry; then A; state A; } }
part rig {
    attribute isOn : Boolean := false;
    part reader : Reader;
    bind reader.sen = isOn; // expect: E_UNKNOWN_NAME
    //@fsm:ltl G !seen
    exhibit state m { entry; then A; state A; accept Go do assign isOn := true then A; }
}
