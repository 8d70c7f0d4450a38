"""Where a label concentrates: the best conjunctions by score, as far as they are more than chance."""
