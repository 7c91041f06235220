"""One system as a tree of instances, with what joins them and what each action touches."""
