"""Reading what each face shows, and changing it."""
