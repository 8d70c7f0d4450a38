"""What a search returns, and its saved form."""
