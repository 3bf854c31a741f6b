import bpy
import pytest

import blender_texassist
from blender_texassist.properties.preferences import preferences
from tests.building import new_file


@pytest.fixture(autouse=True)
def settings():
    """Every test starts in an empty file, with default settings."""
    new_file()
    blender_texassist.register()
    preferences().rays = "EMBREE"
    return bpy.context.scene.texassist


@pytest.fixture(params=["LEARNED", "PAPER"])
def method(request, settings):
    settings.method = request.param
    return request.param
