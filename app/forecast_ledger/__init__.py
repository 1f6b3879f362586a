"""A pre-registered, append-only ledger that compares probability forecasts fairly."""
