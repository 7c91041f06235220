"""Predicate abstraction: BDDs for the finite control, and the solver for the numbers."""
