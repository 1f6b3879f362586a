"""Pure bytes: canonical form, commitments and the Merkle tree."""
