"""A study's state, and the rules that admit or refuse a write."""
