"""Reads stored rows back, as a study's state or as its log."""
