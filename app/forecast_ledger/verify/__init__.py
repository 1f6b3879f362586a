"""The sceptic's program: replays a log under the ledger's rules, with no server or database."""
