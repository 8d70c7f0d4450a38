"""The class of all functions."""
