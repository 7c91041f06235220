"""Alloy 6."""
