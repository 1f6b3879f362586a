"""Pure numpy: arrays in, numbers out. No records, no clock, no storage."""
