part door { exhibit state modes { entry; then Shut; state Shut; state Open; } }
verification def Opens { // expect: W_UNREAD
    objective { require constraint { eventually(isStateActive(door.modes.Open)) } }
}
