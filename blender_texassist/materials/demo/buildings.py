"""A temple and a rock pile. Each part says what its faces are, so that clicks can be placed."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import bpy
import bmesh
import numpy as np
from mathutils import Matrix, Vector, noise

Point = Sequence[float]


class Part(NamedTuple):
    obj: bpy.types.Object
    roles: list[str]  # of each face; "" for one that cannot be seen


def _part(name: str, mesh: bmesh.types.BMesh, role: str | Callable[[Vector], str]) -> Part:
    """Make an object of a mesh. `role` may depend on each face's normal."""
    mesh.normal_update()
    obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    roles = [role if isinstance(role, str) else role(face.normal) for face in mesh.faces]
    mesh.to_mesh(obj.data)
    mesh.free()
    bpy.context.scene.collection.objects.link(obj)
    return Part(obj, roles)


def _block(name: str, low: Point, high: Point, sides: str, top: str = "", under: str = "") -> Part:
    """Faces that have no role are left out, as a level designer would."""
    mesh = bmesh.new()
    size = Vector(high) - Vector(low)
    matrix = Matrix.LocRotScale(Vector(low) + size / 2, None, size)
    bmesh.ops.create_cube(mesh, size=1.0, matrix=matrix)
    mesh.normal_update()

    def role(normal: Vector) -> str:
        return top if normal.z > 0.5 else under if normal.z < -0.5 else sides

    bmesh.ops.delete(mesh, geom=[f for f in mesh.faces if not role(f.normal)], context="FACES")
    return _part(name, mesh, role)


def _pillar(x: float, y: float, bottom: float, top: float) -> list[Part]:
    mesh = bmesh.new()
    height = top - bottom - 0.6
    matrix = Matrix.Translation((x, y, (bottom + top) / 2))
    bmesh.ops.create_cone(mesh, segments=20, radius1=0.4, radius2=0.34, depth=height, matrix=matrix)
    for face in mesh.faces:
        face.smooth = True
    return [
        _part("Pillar", mesh, "pillar"),
        _block(
            "Base", (x - 0.5, y - 0.5, bottom), (x + 0.5, y + 0.5, bottom + 0.3), "trim", "trim"
        ),
        _block(
            "Capital",
            (x - 0.5, y - 0.5, top - 0.3),
            (x + 0.5, y + 0.5, top),
            "trim",
            "trim",
            "trim",
        ),
    ]


def build_temple() -> list[Part]:
    """Stairs of different lengths lead up to a hall, between pillars of different heights."""
    mesh = bmesh.new()
    bmesh.ops.create_grid(mesh, x_segments=1, y_segments=1, size=150.0)
    parts = [
        _part("Ground", mesh, "ground"),
        _block("Platform", (-6, 0, 0), (6, 12, 1.8), "wall", "floor"),
        _block("Back wall", (-5.5, 11, 1.8), (5.5, 11.5, 6.6), "wall", "wall"),
    ]
    for step in range(6):
        width, front = 2.6 + 0.22 * step, -0.55 * (step + 1)
        low = (-width, front, 0)
        high = (width, front + 0.55, 1.8 - 0.257 * (step + 1))
        parts.append(_block("Step", low, high, "riser", "tread"))
    for side in (-1, 1):
        x = side * 5.25
        parts.append(_block("Side wall", (x - 0.25, 6.5, 1.8), (x + 0.25, 11, 6.6), "wall", "wall"))
        for y in (0.9, 3.0, 5.1):
            parts += _pillar(side * 5.0, y, 1.8, 6.6)
        parts += _pillar(side * 2.0, 0.9, 1.8, 6.6)
        for number, y in enumerate((-2.0, -4.6, -7.2)):
            parts += _pillar(side * 5.2, y, 0.0, 4.0 - 0.7 * number)
    return parts


def build_roof() -> list[Part]:
    mesh = bmesh.new()
    outline = ((-6.4, 7.2), (6.4, 7.2), (0.0, 9.5))
    front, back = ([mesh.verts.new((x, y, z)) for x, z in outline] for y in (-0.1, 12.1))
    mesh.faces.new(front)
    mesh.faces.new(back[::-1])
    for a, b in ((0, 1), (1, 2), (2, 0)):
        mesh.faces.new((front[b], front[a], back[a], back[b]))
    return [
        _part("Roof", mesh, lambda normal: "roof" if normal.z > 0.5 else "wall"),
        _block("Beam", (-5.7, 0.3, 6.6), (5.7, 11.7, 7.2), "wall", under="wall"),
    ]


def build_rock_pile(centre: Point, layers: int = 4, radius: float = 0.55) -> list[Part]:
    """A stacked pyramid of noisy spheres. A rock with rocks on all sides is an inner one."""
    rng = np.random.default_rng(7)
    parts = []
    for layer in range(layers):
        side = layers - layer
        for i, j in np.ndindex(side, side):
            mesh = bmesh.new()
            seed = Vector(rng.uniform(0, 100, 3))
            bmesh.ops.create_icosphere(mesh, subdivisions=3, radius=radius)
            place = (
                Vector((i - (side - 1) / 2, j - (side - 1) / 2, 0.4 + 0.68 * layer)) * radius * 1.9
            )
            for vertex in mesh.verts:
                vertex.co *= 1.0 + 0.3 * noise.noise(vertex.co / radius + seed)
                vertex.co += place + Vector(centre)
            role = "inner rock" if min(i, j) > 0 and max(i, j) < side - 1 else "rock"
            parts.append(_part("Rock", mesh, role))
    return parts
