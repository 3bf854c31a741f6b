"""The installed extension in a real window, driven by simulated events. See scripts.py."""

import shutil

import numpy as np
import pytest
from PIL import Image

from tests.executable import BLENDER, ROOT, install, needs_blender, run

SCRIPTS = (
    "first_use_keeps_the_window_alive",
    "propagate_is_one_undo_step_in_both_modes",
    "assign_updates_other_objects",
    "assign_confirms_right_guesses",
    "a_first_slot_makes_no_examples",
    "a_drop_corrects_one_guess",
    "the_tool_assigns_picks_steps_confirms_and_rejects",
    "a_question_is_framed_and_probes_are_shown",
    "it_sleeps_during_a_drag_and_playback",
    "esc_stops_long_work_with_nothing_changed",
    "random_walk",
    "terrain_is_one_undo_step_and_its_panel_draws",
    "a_dragged_source_is_followed_and_then_solved_precisely",
    "the_stretch_preview_follows_a_pose_and_a_bake_can_be_stopped",
    "eevee_renders_as_cycles_does",
    "a_house_from_an_empty_file",
    "a_house_from_a_library",
    "a_whole_job",
)
pytestmark = needs_blender


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("window")


@pytest.fixture(scope="module")
def log(folder):
    install()
    shutil.copytree(ROOT / "tests", folder / "tests")  # the executable may see only /tmp
    screen = ("xvfb-run", "-a", "-s", f"-screen 0 1280x900x24 -fbdir {folder}")
    window = (BLENDER, "--enable-event-simulate", "-p", 0, 0, 1280, 900, "--python-exit-code", 1)
    script = ("--python", folder / "tests/window/scripts.py", "--", *SCRIPTS)
    result = run(*screen, *window, *script, timeout=2700, TEXASSIST_TEST_FOLDER=str(folder))
    return result.stdout + result.stderr


@pytest.mark.parametrize("script", SCRIPTS)
def test_in_the_window(log, script):
    assert f"PASSED {script}\n" in log, log


def test_nothing_was_raised_in_a_handler_or_while_drawing(log):
    assert "Traceback" not in log, log


def test_the_whole_job_renders_alike_without_the_add_on(log, folder):
    frame = ("--render-output", folder / "without#", "--render-frame", 1)
    profile = {"BLENDER_USER_RESOURCES": str(folder / "nobody")}
    run(BLENDER, "--background", "--factory-startup", folder / "village.blend", *frame, **profile)
    with_it, without = (
        np.asarray(Image.open(folder / x), int) for x in ("with.png", "without1.png")
    )
    assert with_it[..., :3].std() > 20
    assert np.abs(with_it - without).max() <= 1
