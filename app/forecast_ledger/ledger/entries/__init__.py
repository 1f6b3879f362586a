"""One module for each type of entry: its table, and the rules that admit or refuse it."""
