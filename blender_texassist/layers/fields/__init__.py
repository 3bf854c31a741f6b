"""Distance fields: how far each point of a surface is from a spread's sources."""
