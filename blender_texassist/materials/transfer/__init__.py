"""Learning from the examples of other files."""
