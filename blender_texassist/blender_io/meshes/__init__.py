"""Meshes and their attributes, to arrays and back."""
