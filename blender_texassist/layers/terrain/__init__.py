"""Layers by height and slope."""
