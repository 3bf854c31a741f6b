"""Making the stand-in materials that show an object's effects, and removing unused ones."""

from collections.abc import Iterable
from typing import NamedTuple

import bpy

from ..blender_io.material_content import node_tree, outline
from ..blender_io.nodes.copying import (
    has_nodes,
    material_output,
    plain_shader,
    remove_unused_copies,
)
from ..blender_io.nodes.graph import Graph
from . import effects
from .effects import Effect
from .slots import Material, is_stand_in, own_materials, show_stand_ins


class _Plan(NamedTuple):
    """What a stand-in is made of. Slots with the same plan share one."""

    own: Material  # the artist's
    groups: tuple[tuple[Effect, bpy.types.NodeTree], ...]  # from the top down

    @property
    def name(self) -> str:
        labels = [effect.label(group) for effect, group in self.groups]
        return " + ".join([self.own.name, *labels] if self.own else labels)


def has_effects(obj: bpy.types.Object) -> bool:
    return any(effect.group_of(obj) for effect in effects.registered)


def update_stand_ins(objects: Iterable[bpy.types.Object], *, afresh: bool = False) -> None:
    """Give each slot of the objects the stand-in that its effects call for, or its own material.

    Existing stand-ins are used again. With `afresh`, the artist's materials are copied anew.
    """
    objects = list(objects)
    shown = {slot.material for obj in objects for slot in obj.material_slots}
    earlier = set(filter(is_stand_in, shown))
    reusable = {
        _plan_of(material): material
        for material in bpy.data.materials
        if is_stand_in(material)
        and material.is_editable
        and not (afresh and material.texassist.stands_for)
    }
    used: dict[_Plan, bpy.types.Material] = {}
    for obj in objects:
        plans = _plan_slots(obj)
        for plan in plans:
            if plan is not None and plan not in used:
                used[plan] = reusable.get(plan) or _make(plan)
        show_stand_ins(obj, [None if plan is None else used[plan] for plan in plans])
    for plan, material in used.items():
        _catch_up(material, plan)
    for material in [x for x in earlier if not x.users]:
        _retire(material)
    for plan, material in used.items():  # its forerunner had the name until now
        if material not in earlier and material.name.startswith(f"{plan.name}."):
            material.rename(plan.name)
    remove_unused_copies()


def _plan_slots(obj: bpy.types.Object) -> list[_Plan | None]:
    """Plan each of own_materials(). A slot without any effect gets None."""
    present = [
        (effect, group, effect.shows_in_slots(obj, group))
        for effect in effects.registered
        if (group := effect.group_of(obj)) is not None
    ]
    plans: list[_Plan | None] = []
    for slot, own in enumerate(own_materials(obj)):
        groups = tuple((effect, group) for effect, group, shows in present if shows[slot])
        opaque = [(effect, group) for effect, group in groups if effect.is_opaque(group)]
        if opaque:
            # The mesh remembers its own material, so all such slots can share one stand-in.
            is_the_meshs = own == (obj.data.materials[slot] if obj.data.materials else None)
            plans.append(_Plan(None if is_the_meshs else own, (opaque[0],)))
        else:
            plans.append(_Plan(own, groups) if groups else None)
    return plans


def _plan_of(stand_in: bpy.types.Material) -> _Plan:
    marks = stand_in.texassist
    groups = ((effect, getattr(marks, effect.mark)) for effect in effects.registered)
    return _Plan(marks.stands_for, tuple((effect, group) for effect, group in groups if group))


def _make(plan: _Plan) -> bpy.types.Material:
    material = plan.own.copy() if plan.own else bpy.data.materials.new("Stand-in")
    material.name = plan.name
    material.use_fake_user = False
    marks = material.texassist
    marks.is_stand_in = True
    marks.stands_for = plan.own
    for effect in effects.registered:
        setattr(marks, effect.mark, dict(plan.groups).get(effect))

    tree = node_tree(material)
    if plan.own is not None and not has_nodes(plan.own):
        tree.nodes.clear()
        shader = plain_shader(Graph(tree), plan.own)
        tree.links.new(shader.socket, tree.nodes.new("ShaderNodeOutputMaterial").inputs[0])
    if material_output(tree) is None:
        tree.nodes.new("ShaderNodeOutputMaterial")
    for effect, group in reversed(plan.groups):
        effect.wire(tree, group)
    marks.made_as = outline(tree)
    return material


def _catch_up(stand_in: bpy.types.Material, plan: _Plan) -> None:
    for effect, group in plan.groups:
        effect.update(stand_in, group)
    # An opaque effect is the artist's choice for a face. Any other leaves a bare face a target.
    is_opaque = any(effect.is_opaque(group) for effect, group in plan.groups)
    stand_in.texassist.role = "LOCAL" if is_opaque else "PLACEHOLDER"


def _retire(stand_in: bpy.types.Material) -> None:
    """Remove an unused stand-in. One that the artist edited is kept, as an ordinary material."""
    if stand_in.texassist.made_as == outline(stand_in.node_tree):
        bpy.data.materials.remove(stand_in)
        return
    stand_in.property_unset("texassist")
    stand_in.name = f"{stand_in.name} (edited)"
    stand_in.use_fake_user = True
