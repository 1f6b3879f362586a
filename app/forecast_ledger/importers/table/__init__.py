"""A table with a column for each model, or a row for each forecast."""
