"""Signing a browser in and out."""
