"""Proper scoring rules, one to a module."""
