"""SCXML charts, translated to machines that keep the rules of SCXML."""
