"""Each forecaster's forecast at each origin, and who is matched with whom."""
