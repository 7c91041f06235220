"""NuSMV or nuXmv as an engine. It reads the SMV export, so it lies above `export` in the import layers."""
