"""Simulated studies, on a server of their own."""
