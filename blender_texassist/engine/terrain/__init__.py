"""Height and slope bands, and height maps."""
