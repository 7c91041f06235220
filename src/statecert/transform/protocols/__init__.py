"""A protocol as a global session type: its runs, whether it is well formed, and its projections."""
