"""The parts of a system and what joins them, for `--topology`."""
