"""What a reader can ask for: of a result, of a listing and of a file."""
