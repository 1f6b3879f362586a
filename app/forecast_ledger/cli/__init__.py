"""The `forecast-ledger` command."""
