"""Compiled loops that build one term."""
