"""Trees, by dynamic programming with bounds over a kernel for depth 2."""
