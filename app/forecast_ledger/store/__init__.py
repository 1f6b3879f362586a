"""Tables, the append path and reading entries back. All SQL is here."""
