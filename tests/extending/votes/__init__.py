"""A toy family: so many of some flags are true. It shows all that a family needs."""
