"""Style files: a scene's examples and their materials, as one small .blend.

A style keeps plain geometry rather than descriptors, so it outlives any change to the ranker.
"""

from pathlib import Path

import bpy
import numpy as np

from ..engine.assign.layout import lay_out
from ..engine.errors import TexAssistError
from ..engine.progress import drain
from ..scene import stored
from ..scene.attributes import ObjectModeFaces
from ..scene.borrowing import leaving_no_trace, write_library
from ..scene.files import open_file
from ..scene.palette import make_palette
from ..scene.shapes import triangle_mesh
from ..scene.uv_maps import write_corner_values
from .decisions import fresh_session
from .options import chosen_caster


def save_style(path: Path, *, overwrite: bool) -> int:
    """Of the open scene. Returns the number of materials."""
    if path.suffix.lower() != ".blend":
        raise TexAssistError(f"A style file's name must end in .blend, and {path.name} does not.")
    if path.exists() and (
        not overwrite or (bpy.data.filepath and path.samefile(bpy.data.filepath))
    ):
        raise TexAssistError(
            f"{path} exists already{', and is the scene itself' if overwrite else ''}."
        )
    session = fresh_session()
    survey = session.survey
    soup, source = survey.soup()
    palette = make_palette(survey.codes, survey.own_codes())
    label = np.append(survey.labels(palette, survey.guess), -1)
    if not (label >= 0).any():
        raise TexAssistError("There are no examples to save. Give a material to a few faces first.")
    layout = drain(lay_out(soup, chosen_caster()))
    shown, area = label[source[layout.face]], layout.shell.area * layout.unit**2
    # One triangle a material is enough to carry its texel density.
    uv = np.zeros((len(shown), 3, 2), np.float32)
    for number, density in enumerate(
        session.texturing().example_densities(label[:-1], len(palette.code))
    ):
        if (mine := shown == number).any():
            largest = np.argmax(area * mine)
            uv[largest, 1, 0] = uv[largest, 2, 1] = density * np.sqrt(2.0 * area[largest])
    with leaving_no_trace():
        mesh = triangle_mesh("Style", layout.to_world(layout.shell.corners) - layout.origin)
        for code in (0, *palette.code.tolist()):
            mesh.materials.append(survey.codes.material(code))
        faces, nothing = ObjectModeFaces(mesh), np.zeros(len(layout.face), np.int32)
        faces.write(stored.SLOT, shown + 1, nothing)
        faces.write(stored.SURFACE, layout.shell.surface + 1, nothing)
        write_corner_values(mesh, "UVMap", uv.reshape(-1, 2), nothing, nothing)
        obj, scene = bpy.data.objects.new("Style", mesh), bpy.data.scenes.new("Style")
        obj.location = layout.origin
        scene.collection.objects.link(obj)
        scene.view_layers[0].update()
        scene[stored.STYLE] = {"version": stored.VERSION}
        path.parent.mkdir(parents=True, exist_ok=True)
        write_library(path, [scene], "RELATIVE")
    return len(palette.code)


def style_from_file(source: Path, path: Path, *, overwrite: bool) -> None:
    open_file(source)
    if path.exists() and path.samefile(source):
        raise TexAssistError(f"{path} is the source, which is never overwritten.")
    save_style(path.absolute(), overwrite=overwrite)
