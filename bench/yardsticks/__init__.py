"""Scripts that an analyst in a hurry would write. Each prints every model's Brier score as JSON."""
