"""Baking what an object shows to images or a colour attribute."""
