"""Compiled loops over covers and prime implicants."""
