"""The parts from which each family shows its rules."""
