"""The objects of a scene, kept on the one mesh of its style file."""

from dataclasses import replace

import bpy

from ...blender_io import stored
from ...blender_io.meshes.attributes import faces_of
from ...engine.arrays import Ints
from ...engine.assign.layout import Soup
from ..faces.survey import Survey


def with_style_objects(soup: Soup, source_face: Ints, survey: Survey) -> Soup:
    """If the context's scene is a style that names its objects, divide its soup into them."""
    names = bpy.context.scene.get(stored.STYLE, {}).get("objects")
    if not names or len(survey.placements) != 1:
        return soup
    (mesh,) = survey.states
    owner = faces_of(survey.users(mesh)[0].data).read(stored.OBJECT)
    return replace(soup, owner=owner[source_face[soup.face]], names=tuple(names))
