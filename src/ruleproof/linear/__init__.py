"""Rows as vectors, and the exact search for a direction that separates them."""
