"""Chooses engines, runs the built-in checks and turns answers into verdicts."""
