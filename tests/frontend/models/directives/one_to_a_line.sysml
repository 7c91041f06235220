state def Two {
    entry; then a; state a;
    // @fsm:ltl G a // @fsm:ltl G !a // expect: E_DIRECTIVE
}

state def Continued {
    entry; then a; state a;
    // @fsm:ltl G a
    //     && G !a // expect: E_DIRECTIVE
}

state def InComments {
    entry; then a; state a;
    //* @fsm:ltl G !a */ // expect: W_NO_EFFECT
    doc /* @fsm:ltl G !a */ // expect: W_NO_EFFECT
    /* Properties: // expect: W_NO_EFFECT
     * @fsm:ltl G !a
     */
    /* Prose may mention @fsm:ltl. */
}
