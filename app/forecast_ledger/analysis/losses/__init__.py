"""Losses and their differences, by origin and by period."""
