"""Each kind of result as text for people."""
