"""Pure numpy: arrays in, numbers out. No clock and no storage."""
