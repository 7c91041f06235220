"""Runs a small subset of Python as machine code. Nothing here knows about models."""
