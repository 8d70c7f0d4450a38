"""The page of `ruleproof open`. It asks the library for every figure, and knows nothing of rules."""
