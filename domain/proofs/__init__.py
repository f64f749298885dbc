"""What an outsider can check: the Merkle tree, signed checkpoints and evidence bundles."""
