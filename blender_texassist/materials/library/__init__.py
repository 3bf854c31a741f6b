"""Materials that are kept in files of their own."""
