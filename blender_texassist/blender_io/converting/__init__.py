"""Saving a scene as another type, through Blender's exporters, and checking what was kept."""
