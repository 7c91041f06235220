"""From one system to another."""
