"""Working on many files, in worker processes."""
