"""Keeps one sender or reader from using up the process."""
