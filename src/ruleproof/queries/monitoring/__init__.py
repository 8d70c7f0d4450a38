"""A model against later rows: whether it has seen them, how they differ, and how it fares on each part."""
