"""Running a benchmark on the add-on as it was at another commit."""

import json
import os
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable, Sequence
from io import BytesIO
from pathlib import Path

import numpy as np

from blender_texassist.engine.arrays import Floats

PROJECT = Path(__file__).resolve().parents[1]


def export(commit: str) -> Path:
    """A folder with that commit's package. It is kept, so that its kernels compile only once."""
    folder = PROJECT / ".venv" / "baselines" / commit
    if not folder.exists():
        command = ["git", "archive", commit, "blender_texassist"]
        with tarfile.open(fileobj=BytesIO(subprocess.check_output(command, cwd=PROJECT))) as files:
            files.extractall(folder, filter="data")
    return folder


def run_with(package_folder: Path, module: str, *arguments: str) -> str:
    """What today's benchmark `module` prints when it imports the add-on from that folder."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(package_folder), str(PROJECT)])}
    command = [sys.executable, "-P", "-m", module, *arguments]
    return subprocess.check_output(command, env=environment, text=True)


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def geometric_mean(values: Floats) -> Floats:
    return np.exp(np.log(values).mean(axis=0))


def compare_times(
    command: Sequence[str], paths: Sequence[Path], baseline: str, works: Sequence[str]
) -> None:
    """`command` is a module and its options. Given a path, it prints the seconds of `works`."""
    print(" " * 36 + "".join(f"{work + ' ms':>14}{'faster':>8}" for work in works))

    def show(name: str, row: Floats) -> None:
        print(f"{name:36}" + "".join(f"{x:14.1f}{ratio:8.2f}" for x, ratio in row), flush=True)

    rows = []
    for path in paths:
        ours, theirs = (
            np.array(json.loads(run_with(folder, *command, str(path)).splitlines()[-1]))
            for folder in (PROJECT, export(baseline))
        )
        rows.append(np.column_stack([1e3 * ours, theirs / ours]))
        show(path.stem, rows[-1])
    show("geometric mean", geometric_mean(np.array(rows)))
