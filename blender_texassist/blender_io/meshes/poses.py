"""A deforming mesh: at rest, and at the frames of its animation."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from ..images import removed_after
from .mesh_values import evaluated
from .shapes import corner_vertices

DEFORMERS = frozenset({
    "ARMATURE", "CAST", "CLOTH", "CORRECTIVE_SMOOTH", "CURVE", "DISPLACE", "HOOK",
    "LAPLACIANDEFORM", "LAPLACIANSMOOTH", "LATTICE", "MESH_CACHE", "MESH_DEFORM",
    "MESH_SEQUENCE_CACHE", "SHRINKWRAP", "SIMPLE_DEFORM", "SMOOTH", "SOFT_BODY", "SURFACE_DEFORM",
    "WARP", "WAVE",
})  # fmt: skip


def topology(mesh: bpy.types.Mesh) -> tuple[int, int, int]:
    """Return a key that is equal for any two poses of one mesh."""
    return len(mesh.vertices), len(mesh.polygons), zlib.crc32(corner_vertices(mesh).data)


@contextmanager
def undeformed(obj: bpy.types.Object) -> Iterator[bpy.types.Mesh | None]:
    """Give the mesh with only the modifiers that add geometry, or None if its topology differs."""
    posed = topology(evaluated(obj).data)
    if topology(obj.data) == posed:
        yield obj.data
        return
    with removed_after(obj.copy()) as twin:
        bpy.context.scene.collection.objects.link(twin)
        twin.animation_data_clear()
        twin.show_only_shape_key = True
        twin.active_shape_key_index = 0
        # Geometry Nodes may be either kind.
        for removed in (DEFORMERS | {"NODES"}, DEFORMERS):
            for copy, modifier in zip(twin.modifiers, obj.modifiers, strict=True):
                copy.show_viewport = modifier.show_viewport and modifier.type not in removed
            if topology(mesh := evaluated(twin).data) == posed:
                yield mesh
                return
        yield None


@contextmanager
def deformed_as_rendered(obj: bpy.types.Object) -> Iterator[None]:
    """Show the object and its deforming modifiers as a render would, for a while.

    A heavy mesh or its cache is often switched off in the viewport.
    """
    switches = [(x, "show_viewport", x.show_render) for x in obj.modifiers if x.type in DEFORMERS]
    switches.append((obj, "hide_viewport", False))
    switches = [
        (owner, name, value) for owner, name, value in switches if getattr(owner, name) != value
    ]
    try:
        for owner, name, value in switches:
            setattr(owner, name, value)
        yield
    finally:
        for owner, name, value in switches:
            setattr(owner, name, not value)


@contextmanager
def frame_kept() -> Iterator[None]:
    scene = bpy.context.scene
    frame = scene.frame_current
    subframe = scene.frame_subframe
    try:
        yield
    finally:
        if (frame, subframe) != (scene.frame_current, scene.frame_subframe):
            scene.frame_set(frame, subframe=subframe)
