"""Time, work, progress and compiling."""
