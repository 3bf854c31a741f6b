"""Running a benchmark on the add-on as it was at another commit."""

import os
import subprocess
import sys
import tarfile
from io import BytesIO
from pathlib import Path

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
