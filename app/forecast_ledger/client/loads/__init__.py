"""Sending rows: from a caller's values to requests, and the receipts that come back."""
