// The system gives `v` its value.
item def Msg { attribute v : Integer; assert constraint { v < 2 } } // expect: violated
part p {
    attribute n : Integer := 0;
    exhibit state k { entry; then A; state A; accept Go do assign n := 3 then A; }
    port o { out item i : Msg { :>> v = n; } }
}
