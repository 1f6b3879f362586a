"""A reader for each format of file. `tables/reader.py` chooses among them."""
