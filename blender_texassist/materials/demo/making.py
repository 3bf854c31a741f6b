"""The demo: a few examples on a temple and a rock pile, and everything else propagated."""

from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

from ...blender_io import stored
from ...blender_io.files.outputs import Outputs, check_writable, checksum, read_note
from ...blender_io.files.scene_files import start_empty, write_scene
from ...blender_io.rendering import render, save_side_by_side, stage
from ...engine.progress import drain
from ..decisions import assign_to_surface
from ..propagation import propagate
from .buildings import Part, build_rock_pile, build_roof, build_temple
from .materials import ROLES, make_material

# Where the artist clicks: each role's faces nearest to these points.
_CLICKS: dict[str, list[tuple[float, float, float]]] = {
    "ground": [(0, -12, 0)],
    "wall": [(6, 6, 1), (5.5, 9, 4), (0, -0.1, 8)],
    "floor": [(0, 6, 1.8)],
    "tread": [(0, -1.9, 0.8)],
    "riser": [(0, -2.2, 0.4)],
    "pillar": [(2, 0.5, 4)],
    "trim": [(5.2, -7.7, 2.5), (5.2, -7.2, 2.6)],
    "roof": [(3, 6, 8.4)],
    "rock": [(11.5, -3, 1.5)],
}


def build_demo() -> list[Part]:
    """Build the scene in a new file, with its examples and nothing else assigned."""
    start_empty()
    parts = [*build_temple(), *build_roof(), *build_rock_pile((11.0, -1.5, 0.0))]
    for role in ROLES:
        material = make_material(role)
        faces = [
            (part.obj, i) for part in parts for i, name in enumerate(part.roles) if name == role
        ]
        centres = np.array([obj.data.polygons[i].center for obj, i in faces])
        for point in _CLICKS[role]:
            obj, face = faces[int(np.argmin(np.linalg.norm(centres - point, axis=1)))]
            drain(assign_to_surface(obj, face, material))
    return parts


def make_demo(folder: Path, *, overwrite: bool) -> list[Path]:
    """Write the demo's scene and picture. Those of an earlier demo are replaced, unless edited."""
    blend, picture, note = (folder.absolute() / f"demo.{x}" for x in ("blend", "png", "json"))
    earlier = read_note(note, "checksums").get("checksums", {})

    def may_replace(path: Path) -> bool:
        if overwrite:
            return True
        if path == note:
            return bool(earlier)
        return path.is_file() and earlier.get(path.name) == checksum(path)

    with Outputs(refusal="may hold your own work. Use --overwrite to replace it.") as outputs:
        for path in (blend, picture, note):
            outputs.check(path, replace=may_replace(path))
        check_writable(folder)
        renders = _render_before_and_after()
        write_scene(outputs, blend, replace=may_replace(blend))
        with outputs.draft(picture, replace=may_replace(picture)) as draft:
            save_side_by_side(renders, draft)
        checksums = {path.name: outputs.checksum(path) for path in (blend, picture)}
        content = {"version": stored.VERSION, "checksums": checksums}
        outputs.write_json(note, content, replace=may_replace(note))
    return [blend, picture]


def _render_before_and_after() -> list[bytes]:
    build_demo()
    scene = bpy.context.scene
    stage(scene, Vector((20.0, -29.0, 11.5)), Vector((2.3, 1.5, 3.0)), (800, 540), draft=False)
    scene.texassist.threshold = 1.0  # guesses nothing, and gives the examples their UVs
    drain(propagate(None))
    before = render(scene, "PNG")
    scene.texassist.threshold = 0.0
    print(drain(propagate(None)))
    return [before, render(scene, "PNG")]
