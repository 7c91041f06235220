"""The inner loops of the explicit engine, in the subset of Python that `native/translation.py` describes."""
