"""Requirement lists, the status of each requirement, waivers and baselines."""
