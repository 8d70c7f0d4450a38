"""One folder a family of classes, each with its learner and kernels."""
