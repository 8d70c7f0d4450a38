"""The kinds of condition, a file each. Shared code reaches them through the registry."""
