"""Other files as sources of examples. Each is read and analysed once, for any number of targets."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import bpy
import numpy as np

from ...blender_io.errors import naming_the_cause
from ...blender_io.files.borrowing import adopt_materials, visiting, write_library
from ...blender_io.files.formats import check_readable
from ...blender_io.files.inputs import files_in_use
from ...blender_io.material_content import stem
from ...engine.arrays import Ints
from ...engine.assign.analysis import Analysis, Method, analyse
from ...engine.assign.faces import find_examples
from ...engine.assign.layout import Layout
from ...engine.assign.overlap import faces_beneath
from ...engine.assign.ranking import Examples, SourceExamples
from ...engine.errors import TexAssistError
from ...engine.progress import Steps
from ...runtime.state import state
from ..faces.palette import stamp_as_placeholder
from ..faces.survey import Survey
from ..source_paths import source_path
from ..uvs.scene_uvs import SceneUvs
from .style_objects import with_style_objects


@dataclass
class _Adopted:
    """The session_uid that each source's materials have in the open file, by their keys."""

    uids: "WeakKeyDictionary[SourceScene, dict[str, int]]" = field(
        default_factory=WeakKeyDictionary
    )


class SourceScene:
    def __init__(self, path: Path) -> None:
        # The materials wait in a file of their own, since each target replaces Blender's data.
        self._folder = tempfile.TemporaryDirectory(prefix="texassist-")
        self._library = Path(self._folder.name, "materials.blend")
        with visiting(path) as saved_names:
            survey = Survey(saved_names)
            survey.refresh()
            palette, self.label = survey.look()
            if not survey.owners:
                raise TexAssistError(f"The source {path} has no meshes in it.")
            if not (self.label >= 0).any():
                raise TexAssistError(
                    f"The source {path} has no examples: no face has a material of its own."
                )
            soup, self.source_face = survey.soup()
            self.soup = with_style_objects(soup, self.source_face, survey)
            scene_uvs = SceneUvs(survey)
            scene_uvs.refresh()
            self._densities = scene_uvs.example_densities(self.label, len(palette.code))
            found = map(survey.codes.material, palette.code.tolist())
            materials = [m.copy() if m.library else m for m in found if m is not None]
            self._stamps = np.array(list(map(stamp_as_placeholder, materials)), np.int32)
            # Their names may have gained a number here, so a key is the stem and a count.
            stems = [stem(material) for material in materials]
            self._names = {
                f"{x}/{stems[:i].count(x)}": materials[i].name for i, x in enumerate(stems)
            }
            with naming_the_cause(f"{self._library} cannot be written"):
                write_library(self._library, materials, "ABSOLUTE")
            self.files = [path, *files_in_use()]  # with its libraries and images
        self.analysis: Analysis | None = None
        self._examples: Examples | None = None
        self.path = path
        self._overlap: tuple[Analysis, Ints] | None = None

    @property
    def material_keys(self) -> list[str]:
        """What each of materials() is known by, whatever it is named in the open file."""
        return list(self._names)

    @property
    def layout(self) -> Layout:
        assert self.analysis is not None
        return self.analysis.layout

    def study(self, method: Method, reference: Layout | None) -> Steps[Any]:
        if self.analysis is None:
            self.analysis = yield from analyse(self.soup, self.source_face)
        return (yield from self.analysis.describe(method, reference))

    def examples(self, description: Any, label: Ints) -> SourceExamples[Any]:
        """Return this source's examples, for the ranker.

        `label` numbers its materials as the target does, and -1 leaves one out.
        """
        assert self.analysis is not None
        if self._examples is None:
            self._examples = find_examples(self.analysis.faces, self.label, len(self._names))
        surface, material, area = self._examples
        kept = np.flatnonzero(label[material] >= 0)
        examples = Examples(surface[kept], label[material[kept]], area[kept])
        return SourceExamples(description, examples, self._stamps[material[kept]])

    def densities(self, target: Layout) -> list[float]:
        """Each material's UV units a metre, allowing for a target in other units altogether."""
        ratio = self.layout.unit / target.unit
        densities: list[float] = (self._densities * (1.0 if 0.1 < ratio < 10.0 else ratio)).tolist()
        return densities

    def same_model_labels(self, target: Analysis, faces: int) -> Ints:
        """Label each face of the target by the example it lies on, if the two are one model."""
        assert self.analysis is not None
        if self._overlap is None or self._overlap[0] is not target:
            beneath = faces_beneath(target.layout, self.analysis.layout)
            label = np.full(faces + 1, -1, np.int32)
            if beneath is not None:
                theirs = np.append(self.label, -1)[
                    np.append(self.analysis.source_face, -1)[beneath]
                ]
                order = np.argsort(target.layout.shell.area * (theirs >= 0))
                label[target.source_face[target.layout.face[order]]] = theirs[order]
            self._overlap = target, label[:faces]
        return self._overlap[1]

    def materials(self) -> list[bpy.types.Material]:
        """Return its materials in the open file. Those that are not there yet are appended."""
        present = {material.session_uid: material for material in bpy.data.materials}
        entries = (x for x in bpy.context.scene.texassist.sources if source_path(x) == self.path)
        adopted = state.of(_Adopted).uids.setdefault(self, {})
        known = {key: present[uid] for key, uid in adopted.items() if uid in present}
        known |= {x.name: x.material for entry in entries for x in entry.materials if x.material}
        if missing := [key for key in self._names if key not in known]:
            appended = adopt_materials(self._library, [self._names[key] for key in missing])
            known |= zip(missing, appended, strict=True)
        adopted.update({key: known[key].session_uid for key in self._names})
        return [known[key] for key in self._names]


def remember_sources(sources: Sequence[SourceScene]) -> None:
    """Store the sources in the scene, so that a later correction does not undo the transfer."""
    borrowed = [source.materials() for source in sources]
    entries = bpy.context.scene.texassist.sources
    entries.clear()
    for source, materials in zip(sources, borrowed, strict=True):
        entry = entries.add()
        entry.filepath = str(source.path)
        for key, material in zip(source.material_keys, materials, strict=True):
            item = entry.materials.add()
            item.name = key
            item.material = material


# Not a part of the state: a batch opens one target after another, with the same sources.
_loaded: dict[tuple[Path, int, int], SourceScene] = {}


def load_sources(paths: Sequence[Path]) -> list[SourceScene]:
    """The last set of sources stays in memory until one of its files changes."""
    keys = []
    for path in paths:
        check_readable(path)
        keys.append((path, path.stat().st_mtime_ns, path.stat().st_size))
    sources = [_loaded.get(key) or SourceScene(key[0]) for key in keys]
    if keys:
        _loaded.clear()
        _loaded.update(zip(keys, sources, strict=True))
    return sources
