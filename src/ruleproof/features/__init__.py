"""From columns to the features that learners search over, and back to conditions."""
