"""The one path by which a write is stored."""
