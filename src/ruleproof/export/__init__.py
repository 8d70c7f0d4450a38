"""A model as SQL, Python, PLA or text."""
