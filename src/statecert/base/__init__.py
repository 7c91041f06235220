"""Places in files, errors as values, and light records."""
