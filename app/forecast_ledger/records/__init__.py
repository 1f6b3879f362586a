"""The concepts as pydantic types: one definition for HTTP, files and the log."""
