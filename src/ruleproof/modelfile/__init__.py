"""The versioned model file."""
