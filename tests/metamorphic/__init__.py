"""Spells random models in other ways, which must not change their verdicts. See docs/testing.md."""
