"""One learner a family of classes, and the loop that drives them."""
