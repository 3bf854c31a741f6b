"""Triangle geometry that knows nothing of materials."""
