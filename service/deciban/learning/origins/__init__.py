"""Learning how good each origin is, and whom it echoes, with few outcomes or none."""
