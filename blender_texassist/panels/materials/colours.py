"""The colours of the viewport overlay."""

import numpy as np

from ...engine.arrays import Floats

# These are drawn as stripes. Alpha is the share that they cover, and negative for the other slant.
EXAMPLE = (0.1, 0.45, 1.0, -0.1)
SURE = (0.1, 0.9, 0.25, 0.06)
DOUBTFUL = (1.0, 0.8, 0.0, 0.14)
UNSURE = (1.0, 0.2, 0.0, 0.3)
UNASSIGNED = (0.9, 0.1, 0.9, 0.4)
LEFT_ALONE = (0.4, 0.4, 0.4, -0.2)
HOVERED = (0.85, 0.85, 0.85, -0.1)
# These are lines.
CHANGED = (1.0, 1.0, 1.0, 0.9)
PICKED = (1.0, 0.6, 0.1, 1.0)
LEGEND = (
    (EXAMPLE, "Example"),
    (SURE, "Sure guess"),
    (DOUBTFUL, "Doubtful guess"),
    (UNSURE, "Unsure guess"),
    (UNASSIGNED, "Unassigned"),
    (LEFT_ALONE, "Left alone"),
    (CHANGED, "Outlined: just changed"),
)
_HEAT = ((0.1, 0.1, 0.5, 1.0), (0.0, 0.7, 0.7, 1.0), (1.0, 0.9, 0.1, 1.0), (0.9, 0.1, 0.1, 1.0))
_COLUMN = {"ANISOTROPY": 0, "CURVATURE": 1, "EDGE": 2, "ACCESSIBILITY": 3}


def _ramp(values: Floats, stops: Floats, colours: Floats) -> Floats:
    return np.stack([np.interp(values, stops, channel) for channel in colours.T], axis=1).astype(
        np.float32
    )


def by_confidence(confidence: Floats) -> Floats:
    return _ramp(confidence, np.array([0.3, 0.6, 0.9]), np.array([UNSURE, DOUBTFUL, SURE]))


def by_attribute(attributes: Floats, name: str) -> Floats:
    if name == "ORIENTATION":
        return np.column_stack([attributes[:, 4:] / 2 + 0.5, np.ones(len(attributes))]).astype(
            np.float32
        )
    values = attributes[:, _COLUMN[name]]
    return _ramp(
        values, np.linspace(0.0, max(np.quantile(values, 0.98), 0.05), len(_HEAT)), np.array(_HEAT)
    )
