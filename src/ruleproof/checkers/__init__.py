"""Plain checkers for every claim in a result. They share no code with the search, and use another SAT solver."""
