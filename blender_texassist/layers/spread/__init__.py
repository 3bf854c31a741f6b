"""Layers that spread along a surface."""
