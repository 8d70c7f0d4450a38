"""DNFs, with or without a limit on their terms or the width of those."""
