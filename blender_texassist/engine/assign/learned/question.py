"""Choosing the surface to ask the artist about."""

import numpy as np

from ...arrays import Floats
from .evidence import Evidence, overall, pair_scores
from .scene import LearnedScene

_TRIED = 32


def best_question(scene: LearnedScene, evidence: Evidence, open_area: Floats, doubt: Floats) -> int:
    """The surface whose answer should mend the most area.

    `open_area` is how much of each surface may still be changed, and `doubt` the chance that
    its guess is wrong. An answer mends the doubtful surfaces that it would outvote.
    """
    at_stake = open_area * doubt
    total = np.cumsum(at_stake)
    evenly = np.searchsorted(total, (np.arange(_TRIED - 8) + 0.5) / (_TRIED - 8) * total[-1])
    tried = np.unique(np.concatenate([evenly, np.argsort(-at_stake)[:8]]))
    tried = tried[open_area[tried] > 0]
    held = np.max(
        [overall(scene, logs) for logs in evidence.logs[evidence.counts > 0]], axis=0, initial=0.0
    )
    scores = np.array([pair_scores(scene, surface) for surface in tried.tolist()])
    sway = 1.0 / (1.0 + np.exp(np.minimum(held - scores, 30.0)))
    sway[np.arange(len(tried)), tried] = 0.0
    return int(tried[np.argmax(at_stake[tried] + np.sqrt(doubt[tried]) * (sway @ at_stake))])
