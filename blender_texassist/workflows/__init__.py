"""Read, compute, write: the one path behind operators, handlers, the API and the command line."""
