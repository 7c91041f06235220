"""The outcome of a verification, and its JSON form."""
