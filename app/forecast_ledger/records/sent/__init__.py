"""What users send: studies, plans, events, forecasts, resolutions and keys."""
