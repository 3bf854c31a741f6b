"""Texture sets for tests."""

from PIL import Image


def write_set(folder, pattern, **maps):
    """Each map is one grey or colour, in bytes. Its keyword goes into the name `pattern`."""
    folder.mkdir(parents=True, exist_ok=True)
    for role, value in maps.items():
        colour = (value,) * 3 if isinstance(value, int) else value
        Image.new("RGB", (4, 4), colour).save(folder / pattern.format(role))
