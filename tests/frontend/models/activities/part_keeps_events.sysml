item def A; item def B;
part s {
    part sender { exhibit state m { entry action { send new B() to taker; then send new A() to taker; } then X; state X; } }
    part taker {
        attribute got : Boolean := false;
        perform action { accept A; then accept B; then assign got := true; }
    }
    //@fsm:ltl F got // expect: proved
}
part open {
    attribute got : Boolean := false;
    perform action { accept A; then accept B; then assign got := true; }
    //@fsm:ltl (F A && F B) -> F got // expect: proved
    //@fsm:ltl !got W B // expect: proved
    //@fsm:ltl F A -> F got // expect: violated
}
