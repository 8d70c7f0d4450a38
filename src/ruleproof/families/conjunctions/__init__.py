"""Conjunctions and boxes."""
