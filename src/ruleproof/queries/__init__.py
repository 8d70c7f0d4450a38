"""Questions other than which rule fits."""
