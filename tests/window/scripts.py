"""What is done in the window. test_window.py starts this, and names the scripts to run."""

import os
import random
import sys
import time
from pathlib import Path

import bpy
import bmesh

sys.path.insert(0, str(Path(__file__).parents[2]))
from tests.window import house_job, surface_scripts, whole_job  # isort: skip  (first, for its package's aliases)
from tests import walking
from tests.building import BLANK, HOUSE, box, edit, give, guessed, house, material, shown
from tests.window.driver import (
    FOLDER,
    PACKAGE,
    area,
    in_view,
    look,
    move_to,
    operate,
    part,
    press,
    press_button,
    screenshot,
    settle,
    show_tab,
    start,
    state_of,
    undo,
    window,
)

GOLD_ROOF = ["Brick"] * 4 + ["Gold"] * 2


def thing(name):
    return bpy.data.objects[name]


def state():
    return {x.name: (shown(x), guessed(x)) for x in bpy.data.objects if x.type == "MESH"}


def street(live=True, model=house):
    """A at x = 0 has the examples; B and C are blank."""
    with in_view():
        if bpy.context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        bpy.ops.wm.tool_set_by_id(name="builtin.select_box")
    bpy.context.scene.texassist.live = False
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes])
    for name, colour in (
        ("Brick", (0.6, 0.2, 0.1)),
        ("Tile", (0.2, 0.3, 0.6)),
        ("Gold", (1, 0.7, 0)),
    ):
        material(name, colour).diffuse_color, material(name).use_fake_user = (*colour, 1), True
    model("A"), box("B", at=(5, 0, 0)), box("C", at=(10, 0, 0))
    look((5, 0, 1), (7, -16, 12))
    yield from move_to((5, 0, 9))
    bpy.context.scene.texassist.live = live
    operate("ed.undo_push")
    yield from settle()


def select(name, faces):
    with in_view():
        edit(thing(name), faces=faces)
    operate("ed.undo_push")
    yield from settle()


def assign(name, material_name):
    obj = thing(name)
    if material_name not in obj.material_slots:
        obj.data.materials.append(material(material_name))
        operate("ed.undo_push")
        yield from settle()
    obj.active_material_index = obj.material_slots.find(material_name)
    operate("object.material_slot_assign")
    yield from settle()


def one_undo_step(action):
    before = state()
    yield from action
    after = state()
    assert after != before
    yield from undo()
    assert state() == before, (state(), before)
    yield from undo(redo=True)
    assert state() == after, (state(), after)


def first_use_keeps_the_window_alive():
    assert "numba" not in sys.modules
    yield from show_tab()
    yield from street(live=False)
    yield from screenshot("empty")
    press_button("propagate")
    longest, last = 0.0, time.monotonic()
    while part("runtime.kernels").COMPILING in state_of("runtime.jobs", "Status").progress.values():
        longest, last = max(longest, time.monotonic() - last), time.monotonic()
        yield
    yield from settle(300)
    assert shown(thing("C")) == HOUSE
    assert not part("engine.assign.learned.evidence")._add.stats.cache_misses
    print(f"longest pause while compiling: {longest:.2f} s")


def propagate_is_one_undo_step_in_both_modes():
    def propagate():
        press_button("propagate")
        yield from settle()
        assert shown(thing("B")) == shown(thing("C")) == HOUSE

    for in_edit_mode in (False, True):
        yield from street(live=False)
        if in_edit_mode:
            yield from select("B", [0])
        yield from one_undo_step(propagate())


def assign_updates_other_objects():
    yield from street()
    yield from select("A", [4, 5])
    yield from one_undo_step(assign("A", "Gold"))
    assert shown(thing("C")) == GOLD_ROOF
    yield from screenshot("edit_mode")


def assign_confirms_right_guesses():
    for live in (True, False):
        yield from street()
        bpy.context.scene.texassist.live = live
        operate("ed.undo_push")
        yield from _assign_confirms()


def _assign_confirms():
    yield from select("B", [0, 5])
    yield from one_undo_step(assign("B", "Brick"))
    assert guessed(thing("B")) == [False, True, True, True, True, False]
    yield from select("B", [1])
    thing("B").active_material_index = list(bmesh.from_edit_mesh(thing("B").data).faces)[
        1
    ].material_index
    operate("object.material_slot_assign")  # changes no data at all
    yield from settle()
    assert not guessed(thing("B"))[1]
    yield from undo()
    assert guessed(thing("B"))[1]


def a_first_slot_makes_no_examples():
    yield from street(model=box)
    yield from select("A", range(6))
    operate("object.material_slot_add")
    thing("A").active_material = material("Brick")
    operate("ed.undo_push")
    yield from settle()
    assert shown(thing("A")) == shown(thing("C")) == BLANK
    yield from select("A", [0])
    yield from one_undo_step(assign("A", "Brick"))
    assert guessed(thing("A")) == [False] + [True] * 5
    for _ in range(4):
        yield from undo()
        assert shown(thing("A")) == shown(thing("C")) == BLANK


def a_drop_corrects_one_guess():
    def drop():
        yield from move_to((0, 8, 3))
        with in_view():
            bpy.ops.object.drop_named_material(
                "INVOKE_DEFAULT", True, session_uid=material("Gold").session_uid
            )
        yield from settle()

    yield from street(
        model=lambda name: give(give(box(name, copies=12), [0], "Brick"), [5], "Tile")
    )
    yield from one_undo_step(drop())
    examples = {i: x for i, x in enumerate(shown(thing("A"))) if not guessed(thing("A"))[i]}
    assert examples == {0: "Brick", 5: "Tile", 17: "Gold"}, examples


def the_tool_assigns_picks_steps_confirms_and_rejects():
    def do(point, *keys, **modifiers):
        yield from move_to(point)
        for key in keys:
            yield from press(key, **modifiers)
        yield from settle()

    yield from street()
    with in_view():
        bpy.ops.wm.tool_set_by_id(name="texassist.assign")
    yield from do((5, 0, 3))
    yield from do((10, 0, 3))
    assert state_of("materials.display", "Display").hovered == (thing("C").session_uid, 5)
    yield from do((0, -1, 1), "E")
    assert bpy.context.scene.texassist.material.name == "Brick"
    settings = bpy.context.scene.texassist
    settings.material, settings.overlay = material("Gold"), True
    operate("ed.undo_push")
    yield from one_undo_step(do((0, 0, 3), "LEFTMOUSE"))
    assert shown(thing("C"))[5] == "Gold"
    yield from screenshot("tool")
    yield from one_undo_step(do((5, -1, 1), "C"))
    assert guessed(thing("B")).count(False) == 1
    yield from one_undo_step(do((10, 0, 3), "D"))
    assert shown(thing("C"))[5] != "Gold"

    before = state()
    yield from move_to((5, 0, 3))
    yield from press("WHEELDOWNMOUSE", ctrl=True)
    previewed = shown(thing("B"))[5]
    assert previewed != "Gold"
    yield from do((5, 0, 3), "ESC")
    assert state() == before
    yield from press("WHEELDOWNMOUSE", ctrl=True)
    yield from do((5, 0, 3), "RET")
    assert (shown(thing("B"))[5], guessed(thing("B"))[5]) == (previewed, False)
    yield from undo()
    assert state() == before


def a_question_is_framed_and_probes_are_shown():
    yield from street()
    box("Odd", at=(60, 0, 0), size=(12, 9, 0.4))
    press_button("next_question")
    yield from settle()
    assert abs(area().spaces.active.region_3d.view_location.x - 60) < 7
    press_button("apply_material", material="Gold")
    yield from settle()
    assert guessed(thing("Odd")).count(False) == 1
    press_button("toggle_probes")
    yield from settle()
    assert len(state_of("materials.display", "Display").probes[0]) > 1000
    yield from screenshot("probes")
    press_button("toggle_probes")


def it_sleeps_during_a_drag_and_playback():
    yield from street()
    session = part("materials.current").existing_session(bpy.context.scene)
    thing("C").select_set(True)
    revision = session.revision
    yield from press("G")
    for x in range(5):
        yield from move_to((x, 0, 9))
    assert thing("C").location.x != 10
    assert session.revision == revision
    yield from press("RET")
    yield from settle()
    assert session.revision > revision
    operate("screen.animation_play")
    give(thing("A"), [4, 5], "Gold")
    yield from move_to((0, 0, 9))
    assert shown(thing("B")) == HOUSE
    operate("screen.animation_cancel")
    yield from settle()
    assert shown(thing("B")) == GOLD_ROOF


def esc_stops_long_work_with_nothing_changed():
    yield from street(live=False)
    box("Many", at=(30, 0, 0), copies=300).modifiers.new("Array", "ARRAY").count = 30
    before = state()
    press_button("propagate")
    assert window().modal_operators
    yield from press("ESC")
    yield from settle()
    assert state() == before


def examples():
    return {
        (name, face, x)
        for name, (looks, guesses) in state().items()
        for face, x in enumerate(looks)
        if x and not guesses[face] and thing(name).display_type != "WIRE"
    }


def change(kind, name, expected, rng):
    """Take one of the steps that need Object Mode, and return the examples that it should leave."""
    names = {x.session_uid: x.name for x in bpy.data.materials}
    faces = len(shown(thing(name)))
    with in_view():
        walking.CHANGES[kind](thing(name), rng)
    operate("ed.undo_push")
    renamed = {names[x.session_uid]: x.name for x in bpy.data.materials}
    return {
        (obj, face, renamed[x]) if obj in bpy.data.objects else (name, faces + face, renamed[x])
        for obj, face, x in expected
    }


def random_walk():
    rng, done = random.Random(int(os.environ.get("TEXASSIST_SEED", 4))), []
    space = area().spaces.active  # drawing takes most of the time, so draw little
    space.show_region_ui = space.show_region_toolbar = space.show_gizmo = False
    space.overlay.show_overlays, bpy.context.preferences.system.viewport_aa = False, "OFF"
    yield from street()
    bpy.context.scene.texassist.overlay = False
    history = [examples()]
    kinds = ["assign"] * 5 + ["undo", "undo", "redo", "mode", "edit", "duplicate", "delete"]
    kinds += ["mode", "undo", "join", "rename", "move_slot", "modify"]
    for _ in range(int(os.environ.get("TEXASSIST_WALK", 500))):
        kind = rng.choice(kinds) if rng.random() < 0.97 else rng.choice(["reopen", "restart"])
        names, editing = sorted(x.name for x in walking.meshes()), bpy.context.mode == "EDIT_MESH"
        name = bpy.context.edit_object.name if editing else rng.choice(names)
        expected = set(history[-1])
        done.append((kind, name))
        if kind in ("assign", "edit") or (kind == "mode" and not editing):
            faces = rng.sample(range(len(shown(thing(name)))), rng.randint(1, 2))
            yield from select(name, faces)
        if kind == "assign":
            choice = rng.choice(["Brick", "Tile", "Gold"])
            yield from assign(name, choice)
            expected = {x for x in expected if x[0] != name or x[1] not in faces} | {
                (name, f, choice) for f in faces
            }
        elif kind == "edit":
            operate("transform.translate", value=(0, 0, rng.uniform(-0.2, 0.2)))
        elif kind == "mode" and editing:
            operate("object.mode_set", mode="OBJECT")
        elif (
            kind in ("duplicate", "delete")
            and not editing
            and (len(names) < 7 if kind == "duplicate" else len(names) > 2)
        ):
            for obj in bpy.data.objects:
                obj.select_set(obj.name == name)
            operate(
                "object.duplicate_move",
                TRANSFORM_OT_translate={"value": (0, rng.uniform(3, 30), 0)},
            ) if kind == "duplicate" else operate("object.delete")
            new = {x.name for x in walking.meshes()} - set(names)
            expected |= {(copy, *x[1:]) for copy in new for x in expected if x[0] == name}
            expected = {x for x in expected if x[0] in bpy.data.objects}
        elif kind in walking.CHANGES and not editing:
            expected = change(kind, name, expected, rng)
        elif kind == "reopen":
            operate("wm.save_as_mainfile", filepath=str(FOLDER / "walk.blend"))
            operate("wm.open_mainfile", filepath=str(FOLDER / "walk.blend"))
            yield from move_to((5, 0, 9))
        elif kind == "restart":
            operate("preferences.addon_disable", module=PACKAGE)
            operate("preferences.addon_enable", module=PACKAGE)
        elif kind in ("undo", "redo"):
            yield from undo(redo=kind == "redo")
        yield from settle()
        found = examples()
        if kind in ("undo", "redo"):
            # Some steps are Blender's own, so the walk only knows that it has been here before.
            assert found in history, (done[-12:], found ^ expected)
        else:
            assert found == expected, (done[-12:], found ^ expected)
        walking.check_what_is_drawn()
        history.append(found)
    before = state()
    bpy.context.scene.texassist.live = False
    part("materials.current").forget_sessions()
    with in_view():
        assert part("api").propagate().changed == 0
    assert state() == before


start(
    *(
        (vars(surface_scripts) | vars(house_job) | vars(whole_job) | globals())[name]
        for name in sys.argv[sys.argv.index("--") + 1 :]
    )
)
