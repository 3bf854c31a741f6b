"""Runs inside the window. A script is a generator, which yields to let Blender handle events."""

import os
import shutil
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Vector

from tests.window import PACKAGE

FOLDER = Path(os.environ["TEXASSIST_TEST_FOLDER"])


def part(name):
    return import_module(f"{PACKAGE}.{name}")


def state_of(module, kind):
    """A part of the add-on's state. Opening a file replaces it."""
    return part("runtime.state").state.of(getattr(part(module), kind))


def window():
    return bpy.context.window_manager.windows[0]


def area():
    return next(x for x in window().screen.areas if x.type == "VIEW_3D")


def region(kind="WINDOW"):
    return next(x for x in area().regions if x.type == kind)


def in_view():
    return bpy.context.temp_override(window=window(), area=area(), region=region())


def operate(name, **properties):
    """As a button would: with an undo step."""
    group, operator = name.split(".")
    with in_view():
        return getattr(getattr(bpy.ops, group), operator)("EXEC_DEFAULT", True, **properties)


def press_button(name, **properties):
    with in_view():
        getattr(bpy.ops.texassist, name)("INVOKE_DEFAULT", True, **properties)


def look(at, eye):
    view = area().spaces.active.region_3d
    view.view_location, view.view_distance = at, (Vector(eye) - Vector(at)).length
    view.view_rotation = (Vector(eye) - Vector(at)).to_track_quat("Z", "Y")
    view.update()


_pointer = [400, 400]


def move_to(point):
    """A point of the scene, or of the window if it has two coordinates."""
    if len(point) == 3:
        point = location_3d_to_region_2d(region(), region().data, point) + Vector(
            (region().x, region().y)
        )
    _pointer[:] = map(int, point)
    for nudge in (1, 0):
        window().event_simulate("MOUSEMOVE", "NOTHING", x=_pointer[0] + nudge, y=_pointer[1])
        yield


def press(key, **modifiers):
    for value in ("PRESS", "RELEASE"):
        window().event_simulate(key, value, x=_pointer[0], y=_pointer[1], **modifiers)
        yield


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        yield


def settle(seconds=30):
    """Until the add-on has nothing left to do."""
    yield
    yield
    yield from until(
        lambda: (
            not bpy.app.timers.is_registered(part("runtime.scheduler").tick)
            and not window().modal_operators
        ),
        seconds,
    )


def undo(redo=False):
    yield from press("Z", ctrl=True, shift=redo)
    yield from settle()


def screenshot(name):
    """Blender's own comes out black under Xvfb."""
    deadline = time.monotonic() + 1.5
    yield from until(lambda: time.monotonic() > deadline)
    shutil.copy(FOLDER / "Xvfb_screen0", FOLDER / f"{name}.xwd")


def show_tab(tool="MATERIALS"):
    bpy.context.window_manager.texassist.tool = tool
    area().spaces.active.show_region_ui = True
    yield from until(
        lambda: region("UI").width > 1 and region("UI").active_panel_category != "UNSUPPORTED"
    )
    region("UI").active_panel_category = "TexAssist"


def start(*scripts):
    def steps():
        yield from press("ESC")  # the splash screen
        for script in scripts:
            try:
                yield from script()
                print(f"PASSED {script.__name__}", flush=True)
            except Exception:
                print(f"FAILED {script.__name__}\n{traceback.format_exc()}", flush=True)
                yield from screenshot(script.__name__)

    running = steps()

    def tick():
        if next(running, "done") == "done":
            sys.stdout.flush()
            os._exit(0)
        return 0.001

    bpy.app.timers.register(tick, first_interval=0.5, persistent=True)
