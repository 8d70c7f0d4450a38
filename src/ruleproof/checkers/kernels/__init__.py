"""The checker's own inner loops. They are compiled when first needed, and share nothing with the search's."""
