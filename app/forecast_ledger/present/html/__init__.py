"""Lays documents and pages out as HTML."""
