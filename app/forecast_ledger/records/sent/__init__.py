"""What users send: studies, plans, keys and the records of each type of entry."""
