"""The commands that fetch evidence from a server, and check it."""
