"""Opening scene files, and writing outputs safely."""
