"""Showing a changed copy of a material in place of the artist's own. Knows no tool."""
