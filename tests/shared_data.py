"""Real levels and models, which live beside the checkout and not in it."""

from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"
needs_shared = pytest.mark.skipif(
    not (SHARED / "levels").is_dir(), reason="the real levels and models are not in ../shared"
)
