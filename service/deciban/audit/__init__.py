"""The entry format, the tree, checkpoints and the offline verifier."""
