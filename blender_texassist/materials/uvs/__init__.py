"""UVs for faces that have none."""
