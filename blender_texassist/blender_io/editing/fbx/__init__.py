"""Editing binary FBX."""
