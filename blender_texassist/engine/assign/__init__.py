"""Ranking materials for the surfaces of a scene."""
