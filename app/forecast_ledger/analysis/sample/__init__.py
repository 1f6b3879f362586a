"""Which origins a result is about, and the periods that they fall in."""
