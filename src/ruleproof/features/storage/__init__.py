"""Ways to hold the cells of ordinal features. Each is a `Storage`."""
