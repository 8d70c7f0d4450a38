"""What a learner is, and the tools that learners of any family share."""
