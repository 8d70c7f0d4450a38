"""Bounds on the error on new rows."""
