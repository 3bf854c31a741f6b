"""Editing .obj and its .mtl."""
