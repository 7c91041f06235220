"""SCXML: its XML, its expressions, and the outline that formulas are read against."""
