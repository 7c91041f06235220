"""Models and helpers for the tests of the audit."""
