// The model supplies this first value, so its range is a property.
part p {
    attribute n : Integer := 7 { #OnlyAtStart assert constraint { n < 2 } } // expect: violated
    exhibit state e { entry; then I; state I; accept Kick do assign n := 0 then I; }
}
