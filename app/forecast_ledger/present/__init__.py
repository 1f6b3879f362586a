"""A result as words, tables and charts. It needs only `records`."""
