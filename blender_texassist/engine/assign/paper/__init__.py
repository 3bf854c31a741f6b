"""The method of "Assisted Texture Assignment"."""
