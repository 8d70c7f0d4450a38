"""Reading a rule from its text. Nothing here evaluates text as code."""
