state def Door {
    // // @fsm:assume G !Open
    ////@fsm:assume G !Open
    /* //@fsm:assume G !Open */
    /* @fsm:assume G !Open */ // expect: W_NO_EFFECT
    /// @fsm:ltl G Shut // expect: violated
    entry; then Shut;
    state Shut;
    accept Open then Wide;
    state Wide;
    accept Close then Shut;
}
