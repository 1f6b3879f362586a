"""Forms: their fields, what was typed in them, and the entries that they append."""
