state def M {
    entry; then shift;
    state shift { entry action clockIn; then state working; transition working accept Stop then clockOut; exit action clockOut; }
    then home;
    state home;
    //@fsm:ltl G (Stop -> F home) // expect: proved
    //@fsm:ltl working W Stop // expect: proved
}
