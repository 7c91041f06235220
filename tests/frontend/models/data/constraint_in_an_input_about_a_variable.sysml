state def Counter {
    attribute n : Integer := 0;
    in attribute step : Integer {
        assert constraint { step > 0 }
        assert constraint { n < 1 } // expect: violated
    }
    entry; then On; state On; accept Pulse do assign n := step then On;
    assert constraint { n >= 0 } // expect: proved
}
