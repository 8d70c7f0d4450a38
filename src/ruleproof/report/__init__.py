"""Every sentence and picture."""
