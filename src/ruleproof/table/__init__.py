"""The typed table and the readers that fill it."""
