"""Shading texels without a renderer."""
