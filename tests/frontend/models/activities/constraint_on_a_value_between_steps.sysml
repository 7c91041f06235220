part p {
    perform action a {
        attribute t : Integer := 0 {
            assert constraint { t < 3 } // expect: violated
            assert constraint { t < 4 } // expect: proved
        }
        loop { accept Go; then assign t := 3; then accept Go; then assign t := 0; }
    }
}
part q {
    perform action a {
        attribute t : Integer := 0 { assert constraint { t < 5 } } // expect: violated
        loop { action get { accept Go; out attribute o : Integer = 9; } bind get.o = t; }
    }
}
