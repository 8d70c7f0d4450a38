"""Compiled loops over bit-sliced levels."""
