"""The explicit engine. It lists states, or zones of them, in native code that LLVM makes at run time."""
