"""Learning from outcomes, and checking a policy against them."""
