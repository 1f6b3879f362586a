"""Speaks HTTP, for programs in `api` and for people in `pages`."""
