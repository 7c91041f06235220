part door { exhibit state modes { entry; then Shut; state Shut; state Open; } }
verification def Opens { // expect: E_UNSUPPORTED
    objective { require constraint { eventually(isStateActive(door.modes.Open)) } }
}
