"""Live mode: guessing again after each of the artist's edits."""
