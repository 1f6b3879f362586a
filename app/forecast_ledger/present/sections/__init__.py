"""Each result as a Document."""
