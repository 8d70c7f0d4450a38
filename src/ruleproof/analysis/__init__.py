"""Questions answered by calling the learners several times."""
