action def Read { out value : Boolean; }
state def M {
    attribute x : Boolean := false;
    attribute isOn : Boolean = false;
    //@fsm:ctl EF x // expect: violated
    entry; then A;
    state A;
    accept Go do action { if isOn { action : Read { out value = x; } } } then A;
}
