"""The commands that send rows to a study, and list them."""
