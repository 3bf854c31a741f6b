"""Ready-made spreads. Cheap to import."""

from typing import NamedTuple


class Front(NamedTuple):
    look: str  # of layers/looks.py
    reach: float  # as a share of the spread's
    softness: float = 0.02  # as a share of the object's size, like `bays`
    noise: float = 0.5
    bays: float = 0.1
    seed: float = 0.0  # fronts with the same one keep in step
    flows: bool = False


class Preset(NamedTuple):
    description: str
    ground: str  # for a mesh that has no material of its own
    fronts: tuple[Front, ...]


PRESETS = {
    "MOSS": Preset(
        "Moss on stone, with a damp rim",
        "Stone",
        (Front("Damp Stone", 1.25, 0.12, 0.9), Front("Moss", 1.0, 0.012, 0.9)),
    ),
    "SAND": Preset(
        "An island of sand in the sea, with surf and a wet shore",
        "Water",
        (
            Front("Foam", 1.1, 0.06, 0.25, 0.16),
            Front("Wet Sand", 1.0, 0.008, 0.25, 0.16),
            Front("Sand", 0.9, 0.05, 0.25, 0.16),
        ),
    ),
    "LAVA": Preset(
        "Flowing lava that scorches what lies ahead",
        "Stone",
        (Front("Scorch", 1.14, 0.09, 0.45, 0.14), Front("Lava", 1.0, 0.02, 0.45, 0.14, flows=True)),
    ),
    "WATER": Preset(
        "Flowing water with a foaming edge. Add it after lava, and it runs over that",
        "Stone",
        (Front("Foam", 1.0, 0.008, 0.12), Front("Water", 0.95, 0.03, 0.12, flows=True)),
    ),
    "RUST": Preset(
        "Paint flakes to bare metal, which rusts, and rusts through",
        "Paint",
        (
            Front("Bare Metal", 1.0, 0.002, 0.9, 0.07),
            Front("Rust", 0.86, 0.06, 0.9, 0.09, seed=0.5),
            Front("Holes", 0.28, 0.002, 1.5, 0.05, seed=0.25),
        ),
    ),
}
