"""A hubverse hub."""
