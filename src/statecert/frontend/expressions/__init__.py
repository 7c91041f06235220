"""Terms as typed expressions over the variables of a system."""
