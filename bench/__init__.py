"""Times the ledger against the usual ways of doing the same work. `make bench` runs it."""
