"""From a problem to an answer, for any class. A `Solver` and `best_at_each_size` are the ways into the learners."""
