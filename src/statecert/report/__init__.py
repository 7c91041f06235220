"""The documents of a run: the audit report, the matrix, SARIF and JUnit."""
