"""The public functions and result types."""
