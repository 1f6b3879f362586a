"""One module for each kind of write, with the rules that admit or refuse it."""
