"""`verify`: plain checkers for every claim in a model. docs/reference/model-file.md lists what they still trust.

They share no code with the search, evaluate rules themselves, and use another SAT solver and no linear programming.
"""
