"""Steps for the random walks over materials, and what must hold after each."""

import bpy
from mathutils import Vector

from tests.building import cut_window, drawn, guessed, join, move_slot, shown, slot_names


def meshes():
    return [x for x in bpy.context.scene.objects if x.type == "MESH" and x.display_type != "WIRE"]


def examples():
    """The material of each example, by its place in the world."""
    return {
        (obj.matrix_world @ face.center).to_tuple(3): bpy.data.materials[name]
        for obj in meshes()
        for face, name, is_guess in zip(obj.data.polygons, shown(obj), guessed(obj), strict=True)
        if name and not is_guess and bpy.data.materials[name].texassist.role == "NORMAL"
    }


def _join(obj, rng):
    small = [x for x in meshes() if x != obj and len(x.data.polygons) + len(obj.data.polygons) < 20]
    if small and len(meshes()) > 2:
        join(obj, rng.choice(small))


def _rename(_obj, rng):
    """Two materials trade their names."""
    first, second = rng.sample(list(bpy.data.materials), 2)
    names = first.name, second.name
    first.name = "Between"
    second.name, first.name = names


def _move_slot(obj, rng):
    if len(obj.material_slots) > 1:
        move_slot(obj, rng.randrange(1, len(obj.material_slots)), "UP")


def _modify(obj, rng):
    in_use = {getattr(modifier, "object", None) for x in meshes() for modifier in x.modifiers}
    bpy.data.batch_remove(set(bpy.context.scene.objects) - set(meshes()) - in_use)
    if len(obj.modifiers) > 1:
        obj.modifiers.remove(rng.choice(obj.modifiers))
    elif rng.random() < 0.6:
        cut_window(obj, obj.location + Vector((0, 0.4 * len(obj.modifiers), 0.3)), (3, 0.3, 0.3))
    else:
        obj.modifiers.new("Triangulate", "TRIANGULATE")


CHANGES = {"join": _join, "rename": _rename, "move_slot": _move_slot, "modify": _modify}


def check_what_is_drawn():
    """Each face is drawn as the face that it lies on says, and no slot is doubled."""
    for obj in meshes():
        listed = list(filter(None, slot_names(obj)))
        assert len(set(listed)) == len(listed), (obj.name, listed)
        if obj.mode == "EDIT":
            assert set(drawn(obj)) >= set(shown(obj))
            continue
        cutters = [x.object for x in obj.modifiers if x.type == "BOOLEAN" and x.object]
        sources = [
            (x.matrix_world @ face.center, face, name, x is obj, is_guess)
            for x in (obj, *cutters)
            for face, name, is_guess in zip(x.data.polygons, shown(x), guessed(x), strict=True)
        ]
        seen = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        for face, name in zip(seen.polygons, drawn(obj), strict=True):
            place = obj.matrix_world @ face.center
            beneath = {
                given if is_own or is_guess else name
                for centre, source, given, is_own, is_guess in sources
                if abs((centre - place).dot(source.normal)) < 1e-4
                and (centre - place).length_squared < source.area + is_own
                and face.normal.dot(source.normal) * (1 if is_own else -1) > 0.9
            }
            # An edit may have twisted a face, so that its pieces lie in no plane.
            assert name in beneath or not beneath, (obj.name, place, name, beneath)
