"""The default method: a learned pair score, then a look at the surroundings."""
