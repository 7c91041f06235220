"""fsmc's forms and the directives, rewritten to standard trees."""
