"""The resolved model: declarations, what each name means, and effective features. It knows of no system."""
