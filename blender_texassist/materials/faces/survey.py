"""One view layer as arrays, re-read only as far as it has changed.

The faces of all visible mesh objects are numbered in one run, object after object.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import bpy
import numpy as np

from ...blender_io import stored
from ...blender_io.meshes.edit_snapshots import forget_snapshots
from ...blender_io.meshes.mesh_values import visible_objects
from ...blender_io.meshes.shapes import Shape
from ...engine.arrays import Bools, Ints
from ...engine.assign.face_tables import look_up, occurring
from ...engine.assign.layout import Soup
from ...engine.errors import TexAssistError
from ...engine.progress import Progress, Steps, batches, drain
from .cuts import Cut, find_cuts, overruled_faces
from .mesh_state import Look, MeshState
from .mesh_writer import MeshWriter
from .object_names import object_paths
from .palette import Codes, Palette, make_palette
from .placements import Placement, ShapeKey, few_copies, make_soup, placement_of, read_placements
from .slots_after_undo import remember_edited_slots
from .stamps import Ledger

_CURVES = {"CURVE", "SURFACE", "FONT", "META"}


class Owner(NamedTuple):
    """A mesh object that can be seen, itself, through an instance or as the faces that it cuts."""

    mesh: int  # session_uid
    faces: slice


def read_only_reason(obj: bpy.types.Object) -> str | None:
    if obj.data.library or obj.data.override_library:
        return "its mesh is library data, so a change would not be saved"
    return None


def _parent_uid(obj: bpy.types.Object) -> int:
    return obj.parent.session_uid if obj.parent else 0


class Survey:
    """The scene's faces, and what each shows.

    `objects` and users() are live references, good only until Blender next runs.
    """

    def __init__(self, saved_names: Mapping[int, str] | None = None) -> None:
        """`saved_names` are those that visited data has in its own file, by session_uid."""
        self.codes = Codes()
        self.ledger = Ledger(self.codes)
        self.objects: dict[int, bpy.types.Object] = {}
        self.visible: list[bpy.types.Object] = []
        self.placements: list[Placement] = []
        self.shapes: dict[ShapeKey, Shape] = {}
        self.owners: dict[int, Owner] = {}
        self.cuts: list[Cut] = []
        self.states: dict[int, MeshState] = {}
        self.unsettled: set[int] = set()  # meshes whose stamps or slots are out of date
        self.skips_copies = False  # where nobody will point at them; set before the first soup()
        self.geometry_version = 0
        self.cue_version = 0  # counts the changes to names and placeholders
        self._saved_names = saved_names or {}
        self._paths: tuple[str, ...] = ()  # of the placements
        self._names: list[str] = []  # of all objects
        self._parents: dict[int, int] = {}
        self._visible_uids: list[int] = []
        self._left_alone: set[int] = set()
        self._standing: dict[int, Placement] = {}  # of the objects that instance nothing
        self._allocate(0)

    def _allocate(self, count: int) -> None:
        self.code: Ints = np.zeros(count, np.int32)  # the material that each face shows
        self.guess: Bools = np.zeros(count, np.bool_)
        self.swapped: Bools = np.zeros(count, np.bool_)
        self.ignored: Bools = np.zeros(count, np.bool_)  # neither an example nor a target
        self.uncut: Bools = np.zeros(count, np.bool_)  # of a cutter, and deciding nothing
        self.read_only: Bools = np.zeros(count, np.bool_)  # hidden, or library data
        self.frozen: Bools = np.zeros(count, np.bool_)
        self.given: Bools = np.zeros(count, np.bool_)  # examples that were made with TexAssist
        self.rejected: Ints = np.zeros(count, np.int32)
        self.leader: Ints = np.arange(count, dtype=np.int32)  # the same face of the first copy
        self.first_faces: Ints = np.array([x.faces.start for x in self.owners.values()], np.int64)
        self.owner_uids: Ints = np.array(list(self.owners), np.int64)
        self._has_faces: Bools = np.diff(self.first_faces, append=count) > 0
        self._skipped: list[tuple[str, str]] | None = None

    @property
    def version(self) -> tuple[int, int]:
        """Changes with all that the analysis depends on."""
        return self.geometry_version, self.cue_version

    @property
    def locked(self) -> Bools:
        """The faces that guessing leaves as they are."""
        return self.read_only | self.ignored | self.frozen | self.uncut

    def refresh(self) -> None:
        drain(self.refreshing(None))

    def refreshing(self, changed: set[int] | None) -> Steps[None]:
        """Read the context's view layer. `changed` promises that only these objects differ.

        If Blender's data changes between the steps, abandon them and start again.
        """
        forget_snapshots()
        # Asking for it makes Blender evaluate what was just written, and it will again at the end.
        depsgraph = None if changed == set() else bpy.context.evaluated_depsgraph_get()
        self.codes.refresh()
        self.ledger.read()
        self.objects = {obj.session_uid: obj for obj in bpy.data.objects}
        self.visible = visible_objects(bpy.context.view_layer)
        visible_uids = [obj.session_uid for obj in self.visible]
        if (
            changed is not None
            and visible_uids == self._visible_uids
            and self._names == bpy.data.objects.keys()
            and self._unmoved(changed, depsgraph)
        ):
            for mesh in {self.owners[uid].mesh for uid in changed & self.owners.keys()}:
                self.reread(mesh)
            self.sync_cuts()
            return
        self._visible_uids = []  # should this fail or be abandoned, the next refresh is a full one
        depsgraph = depsgraph or bpy.context.evaluated_depsgraph_get()
        placements, shapes = read_placements(depsgraph, self.visible, self.shapes)
        yield Progress("Reading the scene", 0.4)
        users: dict[int, list[bpy.types.Object]] = {}
        for obj in self.objects.values():
            if obj.type == "MESH":
                users.setdefault(obj.data.session_uid, []).append(obj)
        cuts = find_cuts(placements, shapes, self.objects)
        uids = dict.fromkeys([*(p.owner for p in placements), *(cut.cutter for cut in cuts)])
        shown = [self.objects[uid] for uid in uids if uid]
        meshes = {obj.data.session_uid: obj.data for obj in shown}
        states: dict[int, MeshState] = {}
        for progress, part in batches("Reading the scene", len(meshes), 256):
            yield progress
            for uid in list(meshes)[part]:
                states[uid] = state = MeshState(meshes[uid], users[uid], self.ledger)
                # Now, while it can be spread out.
                state.shown(state.looks[users[uid][0].session_uid])
        self._notice_cues(placements, states)
        self.shapes = shapes
        self.states = states
        owners = {}
        count = 0
        for obj in shown:
            mesh = obj.data.session_uid
            owners[obj.session_uid] = Owner(mesh, slice(count, count + states[mesh].count))
            count += states[mesh].count
        if (placements, owners) != (self.placements, self.owners):
            self.geometry_version += 1
        self.placements = placements
        self.owners = owners
        self.cuts = cuts
        self.unsettled = set()
        instancers = {placement.instancer for placement in placements}
        self._standing = {
            p.owner: p for p in placements if not p.instancer and p.owner not in instancers
        }
        self._left_alone = {obj.session_uid for obj in shown if obj.texassist.use == "NEVER"}
        for collection in bpy.data.collections:
            if collection.texassist.ignore:
                self._left_alone.update(obj.session_uid for obj in collection.all_objects)
        self._allocate(count)
        for mesh in meshes:
            self.sync(mesh)
        self.sync_cuts()
        self._visible_uids = visible_uids

    def _notice_cues(self, placements: list[Placement], states: dict[int, MeshState]) -> None:
        paths = object_paths(placements, self.objects, self._saved_names)
        same_placeholders = all(map(self._has_same_placeholders, states, states.values()))
        if paths != self._paths or not same_placeholders:
            self.cue_version += 1
        self._paths = paths
        self._names = bpy.data.objects.keys()
        self._parents = {uid: _parent_uid(obj) for uid, obj in self.objects.items()}

    def _has_same_placeholders(self, mesh: int, state: MeshState) -> bool:
        before = self.states.get(mesh)
        return before is not None and np.array_equal(before.placeholder, state.placeholder)

    def _unmoved(self, changed: set[int], depsgraph: bpy.types.Depsgraph) -> bool:
        for uid in changed:
            obj = self.objects.get(uid)
            if obj is None or obj.is_instancer or obj.type in _CURVES:
                return False
            if _parent_uid(obj) != self._parents.get(uid):
                return False
            if obj.type != "MESH":
                continue
            if uid not in self._standing or obj.modifiers or obj.display_type == "WIRE":
                return False
            mesh = self.owners[uid].mesh
            if (
                obj.data.session_uid != mesh
                or not self.states[mesh].looks.keys() <= self.objects.keys()
            ):
                return False
            if obj.data.users > len(self.states[mesh].looks) + obj.data.use_fake_user:
                return False
            if placement_of(obj.evaluated_get(depsgraph)) != self._standing[uid]:
                return False
        return True

    def reread(self, mesh: int) -> None:
        users = self.users(mesh)
        state = MeshState(users[0].data, users, self.ledger)
        if not self._has_same_placeholders(mesh, state):
            self.cue_version += 1
        self.states[mesh] = state
        self.sync(mesh)

    def sync(self, mesh: int) -> None:
        """Copy a mesh's state into the arrays of its owners."""
        state = self.states[mesh]
        flags = state.flags if np.count_nonzero(state.flags) else 0
        for uid, look in state.looks.items():
            if uid in self.owners:
                faces = self.owners[uid].faces
                self.code[faces], self.guess[faces], self.swapped[faces] = state.shown(look)
                self.ignored[faces] = uid in self._left_alone or flags & stored.IGNORED
                self.frozen[faces] = flags & stored.FROZEN
                self.given[faces] = flags & stored.GIVEN
                self.read_only[faces] = bool(read_only_reason(self.objects[uid])) or state.hidden
                self.rejected[faces] = state.values[stored.REJECTED]
        if len(state.looks) > 1:
            self._find_leaders(state)
        if state.is_edited:
            remember_edited_slots(self.users(mesh)[0].data, state.digest)
        if state.is_unsettled:
            self.unsettled.add(mesh)
        else:
            self.unsettled.discard(mesh)

    def _find_leaders(self, state: MeshState) -> None:
        """Copies look alike, unless the artist's own faces differ."""
        own_faces: dict[Look, bytes] = {}
        for look in set(state.looks.values()):
            shown = state.shown(look)
            own = np.where(shown.guess, 0, shown.code)
            own[np.isin(own, list(filter(self.codes.is_blank, look.slots)))] = 0
            own_faces[look] = own.tobytes()
        leaders: dict[bytes, int] = {}
        for uid, look in state.looks.items():
            if uid in self.owners:
                faces = self.owners[uid].faces
                first = leaders.setdefault(own_faces[look], faces.start)
                self.leader[faces] = np.arange(first, first + state.count)

    def sync_cuts(self) -> None:
        """Find the cutters' faces that cut nothing, or whose material is not theirs to decide."""
        for cut in self.cuts:
            self.uncut[self.owners[cut.cutter].faces] = True
        for cut in self.cuts:
            self.uncut[self.faces_of_cut(cut)] = False
        for cut in self.cuts:
            cutter, host = (self.states[self.owners[uid].mesh] for uid in (cut.cutter, cut.host))
            faces = self.faces_of_cut(cut)
            self.uncut[faces] |= overruled_faces(cut, cutter, host)
            self.ignored[faces] |= cut.host in self._left_alone
            self.read_only[faces] |= bool(read_only_reason(self.objects[cut.host]))
        if self.cuts:
            self.uncut &= ~self.guess

    def faces_of_cut(self, cut: Cut) -> Ints:
        return cut.faces + self.owners[cut.cutter].faces.start

    def users(self, mesh: int) -> list[bpy.types.Object]:
        return [self.objects[uid] for uid in self.states[mesh].looks]

    def writer(self, mesh: int) -> MeshWriter:
        users = self.users(mesh)
        return MeshWriter(users[0].data, users, self.states[mesh])

    def face_number(self, obj: bpy.types.Object, face: int) -> int:
        owner = self.owners.get(obj.session_uid)
        if owner is None:
            raise TexAssistError(f'"{obj.name}" is not a visible mesh of this scene.')
        count = owner.faces.stop - owner.faces.start
        if not 0 <= face < count:
            raise TexAssistError(f'"{obj.name}" has no face {face}: it has {count} faces.')
        return int(owner.faces.start + face)

    def owners_of(self, faces: Ints) -> list[int]:
        """The objects that have any of these faces."""
        found = np.unique(np.searchsorted(self.first_faces, faces, side="right") - 1)
        uids: list[int] = self.owner_uids[found].tolist()
        return uids

    def owners_of_any(self, faces: Bools) -> list[int]:
        """As owners_of(), for a mask."""
        if not faces.any():
            return []
        has_any = np.logical_or.reduceat(faces, self.first_faces[self._has_faces])
        uids: list[int] = self.owner_uids[self._has_faces][has_any].tolist()
        return uids

    def faces_in(self, objects: Iterable[bpy.types.Object] | None) -> Bools:
        """A mask of the faces of these objects, and of those that they instance or are cut by."""
        mask = np.full(len(self.code), objects is None)
        if objects is not None:
            uids = {obj.session_uid for obj in objects}
            uids |= {p.owner for p in self.placements if p.instancer in uids}
            cutters = {cut.cutter for cut in self.cuts if cut.host in uids}
            for uid in (uids | cutters) & self.owners.keys():
                mask[self.owners[uid].faces] = True
            for cut in self.cuts:
                if uids.isdisjoint((cut.host, cut.cutter)):  # it would change that object too
                    mask[self.faces_of_cut(cut)] = False
        return mask

    def own_codes(self) -> list[int]:
        """The materials that the artist gave. Guesses are left out, so that they decide nothing."""
        is_own = ~(self.guess | self.uncut) | self.swapped
        codes: list[int] = np.flatnonzero(occurring(self.code, is_own, len(self.codes))).tolist()
        return codes

    def labels(self, palette: Palette, guess: Bools) -> Ints:
        """Each example face's label; -1 for all other faces."""
        return look_up(palette.label, self.code * ~(guess | self.ignored | self.uncut))

    def look(self) -> tuple[Palette, Ints]:
        """Label the faces by what they show, guesses included, for another scene to learn."""
        palette = make_palette(self.codes, np.unique(self.code[~self.uncut]).tolist())
        return palette, self.labels(palette, np.zeros_like(self.guess))

    def leaders(self, *, vary_copies: bool) -> Ints:
        """For each face, the one that it has to look like."""
        if not vary_copies:
            return self.leader
        leader = np.arange(len(self.leader), dtype=np.int32)
        for faces in (self.owners[cut.cutter].faces for cut in self.cuts):
            leader[faces] = self.leader[faces]
        return leader

    def placeholders(self) -> Ints:
        """The stamp of the placeholder that each face has or had; 0 for none."""
        stamps = np.zeros(len(self.code), np.int32)
        for mesh, faces in self.owners.values():
            stamps[faces] = self.states[mesh].placeholder
        return stamps

    def soup(self) -> tuple[Soup, Ints]:
        if not any(len(self.shapes[p.shape].triangles) for p in self.placements if p.owner):
            raise TexAssistError(
                "There are no meshes with faces among the scene's visible objects."
            )
        first_face = {uid: owner.faces.start for uid, owner in self.owners.items()}
        chosen: Sequence[int] = range(len(self.placements))
        if self.skips_copies:
            chosen = few_copies(
                self.placements, list(map(self._look_of, self.placements)), self.shapes
            )
        soup, source = make_soup([self.placements[x] for x in chosen], self.shapes, first_face)
        stamps = np.append(self.placeholders(), np.int32(0))
        placeholder = stamps[source[soup.face]] if stamps.any() else None
        names = tuple(self._paths[x] for x in chosen)
        return replace(soup, names=names, placeholder=placeholder), source

    def _look_of(self, placement: Placement) -> Hashable:
        """Equal for the placements whose faces follow the same leaders, and teach the same."""
        if not placement.owner:
            return None
        mesh = self.owners[placement.owner].mesh
        look = self.states[mesh].looks[placement.owner]
        return mesh, look, placement.cutters, placement.owner in self._left_alone

    def skipped(self, objects: Iterable[bpy.types.Object] | None) -> list[tuple[str, str]]:
        """The names of the objects that cannot be given materials in full, each with the reason."""
        if objects is not None:
            return self._reasons(objects, are_named=True)
        if self._skipped is None:
            self._skipped = self._reasons(self.visible, are_named=False)
        return list(self._skipped)

    def _reasons(
        self, objects: Iterable[bpy.types.Object], *, are_named: bool
    ) -> list[tuple[str, str]]:
        made = {
            key
            for key, shape in self.shapes.items()
            if key.modified_mesh and (shape.source < 0).any()
        }
        partly_made = {p.owner for p in self.placements if p.shape in made}
        reasons = []
        for obj in objects:
            reason = None
            if obj.type == "MESH":
                if obj.session_uid not in self.owners:
                    reason = "it is hidden, a Boolean cutter or shown as wire"
                elif obj.session_uid in partly_made:
                    reason = "faces that its modifiers make have no face to hold a material"
                else:
                    reason = read_only_reason(obj)
            elif obj.type in _CURVES or (are_named and not obj.is_instancer):
                reason = "it is not a mesh"
            if reason:
                reasons.append((obj.name, reason))
        return reasons
