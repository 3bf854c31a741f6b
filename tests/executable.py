"""The Blender executable, with the built extension installed in an empty profile."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

ROOT = Path(__file__).resolve().parents[1]
BLENDER = os.environ.get("TEXASSIST_BLENDER")
needs_blender = pytest.mark.skipif(
    not BLENDER, reason="TEXASSIST_BLENDER names no Blender executable: see tools/get-blender"
)
_folder = TemporaryDirectory(prefix="texassist-profile-")


def run(*command, timeout=600, **variables):
    environment = os.environ | {"BLENDER_USER_RESOURCES": f"{_folder.name}/profile"} | variables
    return subprocess.run(
        list(map(str, command)), env=environment, capture_output=True, text=True, timeout=timeout
    )


@cache
def install():
    """Returns the profile's folder."""
    found = run(
        BLENDER,
        "-b",
        "--python-expr",
        "import sys; print('\\nPYTHON %d.%d' % sys.version_info[:2])",
    )
    python = found.stdout.split("PYTHON ")[1].split()[0]
    build = (
        ROOT / "tools/build_extension.py",
        "--platform",
        "linux-x64",
        "--python",
        python,
        "--output",
        _folder.name,
    )
    assert (built := run(sys.executable, *build)).returncode == 0, built.stderr
    assert "ModuleNotFoundError" in run(BLENDER, "-b", "--python-expr", "import numba").stderr
    (archive,) = Path(_folder.name).glob("*.zip")
    run(
        BLENDER,
        "--command",
        "extension",
        "install-file",
        "--repo",
        "user_default",
        "--enable",
        archive,
    )
    return Path(_folder.name, "profile")
