"""The files of a project, found, read and parsed."""
