"""Text to systems: files, names, instances, behaviour and properties."""
