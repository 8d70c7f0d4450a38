"""Scorecards: linear programs decide, and logistic regression finds short ones."""
