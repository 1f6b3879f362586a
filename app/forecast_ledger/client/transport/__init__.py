"""Reaching a server, trying again, and reading its replies."""
