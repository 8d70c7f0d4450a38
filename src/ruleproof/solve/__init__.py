"""From a problem to an answer, for any class."""
