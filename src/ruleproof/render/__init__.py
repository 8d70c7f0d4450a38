"""Results as terminal text, code and pages."""
