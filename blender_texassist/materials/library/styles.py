"""Style files: the materials that a scene shows, guesses included, as one small .blend.

A style keeps plain geometry, names and placeholders, which outlive any change to the ranker.
"""

from collections.abc import Sequence
from pathlib import Path

import bpy
import numpy as np

from ...blender_io import stored
from ...blender_io.files.borrowing import leaving_no_trace, write_library
from ...blender_io.files.inputs import files_in_use
from ...blender_io.files.outputs import FileSet, Outputs
from ...blender_io.files.scene_files import open_file
from ...blender_io.meshes.attributes import ObjectModeFaces
from ...blender_io.meshes.shapes import triangle_mesh
from ...blender_io.meshes.uv_maps import write_corner_values
from ...engine.assign.layout import lay_out
from ...engine.errors import TexAssistError
from ...engine.progress import drain
from ..decisions import fresh_session


def is_style_file(path: Path) -> bool:
    """Say whether a file is a style as TexAssist wrote it, and so holds nobody's own work."""
    try:
        with bpy.data.temp_data() as data:
            with data.libraries.load(str(path)) as (theirs, ours):
                # A file that an artist saved has workspaces, even if it began as a style.
                if not theirs.workspaces:
                    ours.scenes = theirs.scenes
            return any(scene and stored.STYLE in scene for scene in ours.scenes)
    except OSError:
        return False


def save_style(path: Path, *, overwrite: bool, inputs: Sequence[Path] = ()) -> int:
    """Write the open scene's style, and count its materials.

    Neither `inputs` nor the files that the scene reads are replaced, even with `overwrite`.
    """
    if path.suffix.lower() != ".blend":
        raise TexAssistError(f"A style file's name must end in .blend, and {path.name} does not.")
    outputs = Outputs(FileSet([*inputs, *files_in_use()]), "exists already. Choose another name.")
    outputs.check(path, replace=overwrite)
    session = fresh_session()
    survey = session.survey
    soup, source = survey.soup()
    palette, label = survey.look()
    label = np.append(label, -1)
    if not (label >= 0).any():
        raise TexAssistError("There are no examples to save. Give a material to a few faces first.")
    layout = drain(lay_out(soup))
    shown = label[source[layout.face]]
    area = layout.shell.area * layout.unit**2
    # One triangle a material is enough to carry its texel density.
    uv = np.zeros((len(shown), 3, 2), np.float32)
    for number, density in enumerate(
        session.scene_uvs().example_densities(label[:-1], len(palette.code))
    ):
        if (mine := shown == number).any():
            largest = np.argmax(area * mine)
            uv[largest, 1, 0] = uv[largest, 2, 1] = density * np.sqrt(2.0 * area[largest])
    with leaving_no_trace():
        mesh = triangle_mesh("Style", layout.to_world(layout.shell.corners) - layout.origin)
        for code in (0, *palette.code.tolist()):
            mesh.materials.append(survey.codes.material(code))
        faces = ObjectModeFaces(mesh)
        nothing = np.zeros(len(layout.face), np.int32)
        faces.write(stored.SLOT, shown + 1, nothing)
        faces.write(stored.SURFACE, layout.shell.surface + 1, nothing)
        faces.write(stored.OBJECT, layout.cues.owner[layout.shell.surface], nothing)
        faces.write(stored.PLACEHOLDER, layout.cues.placeholder[layout.shell.surface], nothing)
        write_corner_values(mesh, "UVMap", uv.reshape(-1, 2), nothing, nothing)
        obj, scene = bpy.data.objects.new("Style", mesh), bpy.data.scenes.new("Style")
        obj.location = layout.origin
        scene.collection.objects.link(obj)
        scene.view_layers[0].update()
        scene[stored.STYLE] = {"version": stored.VERSION, "objects": list(soup.names)}
        with outputs, outputs.draft(path, replace=overwrite) as draft:
            write_library(draft, [scene], "RELATIVE")
    return len(palette.code)


def style_from_file(source: Path, path: Path, *, overwrite: bool) -> None:
    open_file(source)
    save_style(path.absolute(), overwrite=overwrite, inputs=[source])
