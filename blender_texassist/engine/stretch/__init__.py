"""Texture offsets that keep features rigid on a deforming mesh."""
