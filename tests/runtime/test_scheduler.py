"""The scheduler and the state, with the tools' own watchers and with small ones made here."""

import time

import bpy
import pytest

from blender_texassist import registration
from blender_texassist.engine.progress import Progress
from blender_texassist.materials.current import current_session, existing_session
from blender_texassist.materials.display import Display
from blender_texassist.materials.live import updating
from blender_texassist.runtime import scheduler
from blender_texassist.runtime.jobs import Status
from blender_texassist.runtime.state import state, suppress_updates
from tests.building import BLANK, HOUSE, box, house, new_file, shown


class Slow(scheduler.Watcher):
    """Each of its steps takes a whole slice."""

    def __init__(self, *, fails=False, holds_blender_data=False):
        self.is_pending = True
        self.fails = fails
        self.holds_blender_data = holds_blender_data
        self.starts = 0
        self.problem = ""

    def has_work(self):
        return self.is_pending

    def work(self):
        self.starts += 1
        for _ in range(2):
            time.sleep(0.04)
            yield Progress("Working")
        if self.fails:
            raise KeyError("a fault")
        self.is_pending = False

    def give_up(self, problem):
        self.is_pending = False
        self.problem = problem


@pytest.fixture
def watch():
    def only(*watchers):
        bpy.context.view_layer.update()
        scheduler.unregister()
        scheduler.register(watchers)

    yield only
    only(*registration.WATCHERS)


def run_timer():
    """Tick as a window would, and count the ticks."""
    for count in range(1, 20):
        if scheduler.tick() is None:
            return count
    pytest.fail("The timer never ends.")


def test_a_fault_in_one_job_stops_neither_the_others_nor_the_next(watch, capsys):
    faulty, sound = Slow(fails=True), Slow()
    watch(faulty, sound)
    assert scheduler.tick() == 0.0
    assert list(state.of(Status).progress.values()) == [Progress("Working")]
    run_timer()
    assert "KeyError" in faulty.problem
    assert "Traceback" in capsys.readouterr().err
    assert not sound.is_pending and not sound.problem
    assert not state.of(Status).progress
    assert not state.updates_suppressed

    faulty.fails, faulty.is_pending, faulty.problem = False, True, ""
    run_timer()
    assert (faulty.starts, faulty.problem) == (2, "")


def test_jobs_that_hold_blenders_data_take_turns_and_restart_after_an_update(watch):
    first, second = Slow(holds_blender_data=True), Slow(holds_blender_data=True)
    watch(first, second)
    scheduler.tick()
    assert (first.starts, second.starts) == (1, 0)
    with suppress_updates():
        box()
    run_timer()
    assert (first.starts, second.starts) == (2, 1)
    assert not first.is_pending and not second.is_pending


def test_live_mode_shows_a_fault_and_recovers(settings, monkeypatch):
    house()
    target = box(at=(5, 0, 0))
    with monkeypatch.context() as broken:
        broken.setattr(updating, "write_guesses", None)
        settings.live = True
        bpy.context.view_layer.update()
    assert "TypeError" in state.of(Display).problem
    assert shown(target) == BLANK

    target.location.x += 1
    bpy.context.view_layer.update()
    assert shown(target) == HOUSE
    assert not state.of(Display).problem


def test_opening_a_file_clears_the_state_but_keeps_updates_suppressed():
    session = current_session()
    state.of(Display).problem = "Of the earlier file"
    with suppress_updates():
        new_file()
        assert state.updates_suppressed
    assert existing_session(bpy.context.scene) is None
    assert current_session() is not session
    assert not state.of(Display).problem
