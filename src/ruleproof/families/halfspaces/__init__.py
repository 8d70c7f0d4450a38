"""Half-spaces."""
