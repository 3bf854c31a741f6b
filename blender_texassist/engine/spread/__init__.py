"""Distance along a surface."""
