"""Builds and validates the extension: one zip, with its wheels, for each platform and Python."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parents[1]
BUNDLED = ("numba", "llvmlite", "scipy", "embreex")  # Blender brings numpy
PLATFORM_TAGS = {
    "linux-x64": [f"manylinux_2_{minor}_x86_64" for minor in (28, 27, 17)]
    + ["manylinux2014_x86_64"],
    "windows-x64": ["win_amd64"],
    "macos-arm64": ["macosx_14_0_arm64"],
}
# The Blender versions that come with each Python: the first, and the first that does not.
# Linux distributions build Blender on their own Python, which is what 3.14 is for.
BLENDER_RANGES = {"3.11": ("4.5.0", "5.1.0"), "3.13": ("5.1.0", None), "3.14": ("5.1.0", None)}


def pinned(python: str) -> list[str]:
    environment = {
        "python_version": python,
        "python_full_version": f"{python}.0",
        "platform_machine": "x86_64",
    }
    locked = map(Requirement, (ROOT / "requirements.lock").read_text().splitlines())
    return [
        f"{x.name}{x.specifier}"
        for x in locked
        if x.name in BUNDLED and (x.marker is None or x.marker.evaluate(environment))
    ]


def manifest(platform: str, python: str, wheels: list[Path]) -> str:
    first, end = BLENDER_RANGES[python]
    keys = {"blender_version_min": first, "blender_version_max": end, "platforms": [platform]}
    keys["wheels"] = [f"./wheels/{wheel.name}" for wheel in wheels]
    lines = "\n".join(f"{key} = {json.dumps(value)}" for key, value in keys.items() if value)
    return re.sub(
        r"(?m)^blender_version_min = .*$", lines, (ROOT / "blender_manifest.toml").read_text()
    )


def blender_tool(*arguments: object) -> None:
    """Blender's own builder and validator, which ships inside the bpy wheel."""
    spec = find_spec("bpy")
    assert spec is not None and spec.origin is not None
    script = next(Path(spec.origin).parent.glob("*/scripts/addons_core/bl_pkg/cli/blender_ext.py"))
    subprocess.run(
        [sys.executable, script, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL
    )


def build(platform: str, python: str, output: Path) -> Path:
    version = tomllib.loads((ROOT / "blender_manifest.toml").read_text())["version"]
    result = output / f"texassist-{version}-{platform}-py{python}.zip"
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        stage = Path(folder, "texassist")
        shutil.copytree(
            ROOT / "blender_texassist", stage, ignore=shutil.ignore_patterns("__pycache__")
        )
        shutil.copy(ROOT / "LICENSE", stage)
        download = [
            sys.executable,
            "-m",
            "pip",
            "download",
            "--quiet",
            "--no-deps",
            "--only-binary=:all:",
        ]
        download += [f"--platform={tag}" for tag in PLATFORM_TAGS[platform]]
        subprocess.run(
            [
                *download,
                f"--python-version={python}",
                f"--dest={stage / 'wheels'}",
                *pinned(python),
            ],
            check=True,
        )
        (stage / "blender_manifest.toml").write_text(
            manifest(platform, python, sorted(stage.glob("wheels/*")))
        )
        blender_tool("build", "--source-dir", stage, "--output-filepath", result)
    blender_tool("validate", result)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--platform", nargs="+", choices=PLATFORM_TAGS, default=PLATFORM_TAGS)
    parser.add_argument("--python", nargs="+", choices=BLENDER_RANGES, default=("3.11", "3.13"))
    parser.add_argument("--output", type=Path, default=ROOT / "dist")
    options = parser.parse_args()
    for platform in options.platform:
        for python in options.python:
            result = build(platform, python, options.output.absolute())
            print(f"{result} ({result.stat().st_size / 1e6:.0f} MB)")


if __name__ == "__main__":
    main()
