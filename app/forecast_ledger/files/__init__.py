"""Reading and writing tables and exports."""
