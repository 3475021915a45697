"""Models that learn from rows as they come."""
