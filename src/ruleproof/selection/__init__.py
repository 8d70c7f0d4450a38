"""`auto`: choosing the class as well as the rule."""
