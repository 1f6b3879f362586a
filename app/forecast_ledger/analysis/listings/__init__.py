"""Records, origins, losses and trades, row by row."""
