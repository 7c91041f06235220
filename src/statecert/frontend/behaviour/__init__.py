"""Machines, their actions and their events."""
