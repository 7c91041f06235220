"""Properties, assumptions, requirements and claims."""
