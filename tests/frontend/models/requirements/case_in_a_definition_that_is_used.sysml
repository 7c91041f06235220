part def Unit { attribute top : Integer default 1; exhibit state modes { entry; then A; state A; accept Go then A; } }
part def Rig {
    part unit : Unit;
    verification trial { subject u = unit; objective { require constraint { u.top < 2 } } } // expect: W_UNREAD
}
part big : Rig { part :>> unit { :>> top = 7; } }
