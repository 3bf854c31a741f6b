"""What the command line shows, and how it ends."""

import os
import pty
import subprocess
import sys
import time

from blender_texassist import cli
from blender_texassist.cli import style
from blender_texassist.cli.batch import lifeline
from blender_texassist.cli.terminal import ProgressBar
from tests.building import box, house, save
from tests.cli.test_batch import COMMAND, PATHS, texassist


def test_blender_is_quiet_unless_asked(tmp_path):
    house(), save(source := tmp_path / "a.blend")
    quiet = texassist("style", source, "--output", tmp_path / "b.blend")
    assert (quiet.stdout, quiet.stderr) == (f"Wrote {tmp_path / 'b.blend'}\n", "")
    loud = texassist("propagate", source, "--output", tmp_path / "out", "--verbose")
    assert "Saved" in loud.stderr


def test_a_terminal_gets_a_bar_and_a_narrow_one_every_name(tmp_path):
    house()
    for name in ("a", "城", "龍"):
        save(tmp_path / f"in/{name}.blend")
    ours, theirs = pty.openpty()
    command = [*COMMAND, "propagate", tmp_path / "in", "--output", tmp_path / "out"]
    environment = os.environ | PATHS | {"PYTHONIOENCODING": "cp1252"}
    result = subprocess.run(command, env=environment, stdout=subprocess.PIPE, stderr=theirs)
    assert (result.returncode, b"\\u57ce.blend" in result.stdout) == (0, True)
    assert b"[" + b"-" * 24 + b"] 0/3" in os.read(ours, 9999)


def test_the_time_left_follows_the_files_sizes(monkeypatch):
    bar = ProgressBar([100, 100, 400, 200])
    for now in (50.0, 60.0):
        monkeypatch.setattr(time, "monotonic", lambda now=now: now)
        bar.advance(100)
    assert bar.text(65.0) == "[######------------------] 2/4, 0:00:55 left"


def test_a_fault_is_told_in_a_line(tmp_path, monkeypatch, capsys):
    box(), monkeypatch.setattr(style, "run", lambda _: 1 / 0)
    monkeypatch.setattr("traceback.print_exception", lambda _: None)  # chatter, as main() has it
    assert cli.run(["style", "a.blend", "--output", "b.blend"]) == 1
    assert capsys.readouterr().err.startswith("texassist: Unexpected ZeroDivisionError")


def test_a_busy_worker_ends_with_its_batch(tmp_path):
    code = "import sys, pathlib; from blender_texassist.cli.batch import lifeline\n"
    code += "lifeline.watch(pathlib.Path(sys.argv[1])); print(flush=True)\nwhile True: pass"
    with lifeline.holding(tmp_path):
        command = [sys.executable, "-c", code, tmp_path]
        worker = subprocess.Popen(command, env=os.environ | PATHS, stdout=subprocess.PIPE)
        worker.stdout.readline()
        time.sleep(2.5)
        assert worker.poll() is None
    assert worker.wait(timeout=60) == 1
