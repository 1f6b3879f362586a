"""The signing key, signed checkpoints and outside timestamps."""
