"""Choosing experiments until the combinations that fail are known. docs/derivations/hunt.md has the method."""
