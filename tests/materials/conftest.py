import pytest

from tests.building import textured


@pytest.fixture
def brick(tmp_path):
    return textured("Brick", tmp_path / "brick.png")
