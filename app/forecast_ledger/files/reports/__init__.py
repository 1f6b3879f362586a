"""A report in words. `outline.document` writes it once, and each format only lays that out."""
