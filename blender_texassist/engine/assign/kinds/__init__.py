"""Guessing with no example: what kind of stuff each part and each material is."""
