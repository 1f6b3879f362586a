"""Each kind of result as a document."""
